//! Applies one verb to one value, descending into maps, lists and structs.

use super::scalar::Style;
use crate::{Kind, List, Map, Object, Result, Value, Walk, limits};

pub(super) struct Printer<'a> {
    out: &'a mut Vec<u8>,
    style: Style,
    verb: char,
    /// `%#v`
    go_syntax: bool,
    /// `%+v`
    field_names: bool,
    /// Whether this is inside a `%!` complaint, where `String` methods are not used.
    complaining: bool,
    walk: Walk,
}

impl<'a> Printer<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>, mut style: Style, verb: char) -> Self {
        let general = matches!(verb, 'v' | 'w');
        let go_syntax = general && std::mem::take(&mut style.sharp);
        let field_names = general && std::mem::take(&mut style.plus) || go_syntax;
        Self { out, style, verb, go_syntax, field_names, complaining: false, walk: Walk::new() }
    }

    fn write(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Prints a value that was passed directly, as opposed to a part of one.
    pub(super) fn argument(&mut self, value: &Value) -> Result<()> {
        match (self.verb, value) {
            ('v' | 'T', Value::Nil) => self.style.pad(self.out, b"<nil>"),
            ('T', _) => self.style.text(self.out, value.type_name().as_bytes()),
            ('p', Value::Map(map)) => self.address(if map.is_nil() { 0 } else { map.address() }),
            ('p', Value::List(list)) => self.address(if list.is_nil() { 0 } else { list.address() }),
            ('p', Value::Bytes(bytes)) => self.address(bytes.as_ptr().addr()),
            ('p', Value::Object(object)) if value.kind() == Kind::Pointer => self.address(address_of(&**object)),
            (_, Value::Bytes(_)) => return self.value(value, true),
            ('p' | 'w', _) | (_, Value::Nil) => return self.complain(value),
            _ => return self.value(value, true),
        }
        Ok(())
    }

    fn value(&mut self, value: &Value, outermost: bool) -> Result<()> {
        match value {
            Value::Nil => self.write(if self.go_syntax { "interface {}(nil)" } else { "<nil>" }),
            Value::Bytes(bytes) => return self.bytes(bytes, if outermost { "[]byte" } else { "[]uint8" }),
            Value::List(list) => return self.list(list),
            Value::Map(map) => return self.map(map),
            Value::Object(object) => return self.object(value, &**object, outermost),
            _ if self.scalar(value) => {}
            _ => return self.complain(value),
        }
        Ok(())
    }

    /// Prints a bool, number or string, and says whether the verb suits it.
    fn scalar(&mut self, value: &Value) -> bool {
        let (style, verb, out) = (self.style, self.verb, &mut *self.out);
        match *value {
            Value::Bool(flag) if matches!(verb, 'v' | 't') => {
                style.pad(out, if flag { b"true" } else { b"false" });
                true
            }
            Value::Str(ref text) => style.string(out, text, if verb == 'v' && self.go_syntax { 'q' } else { verb }),
            Value::Float(number) => style.float(out, number, verb),
            Value::Complex(real, imaginary) => style.complex(out, real, imaginary, verb),
            Value::Uint8(_) | Value::Uint64(_) if verb == 'v' && self.go_syntax => {
                value.as_integer().is_some_and(|number| Style { sharp: true, ..style }.integer(out, number, 'x'))
            }
            _ => value.as_integer().is_some_and(|number| style.integer(out, number, verb)),
        }
    }

    /// Prints `%!d(string=text)`.
    fn complain(&mut self, value: &Value) -> Result<()> {
        let verb = std::mem::replace(&mut self.verb, 'v');
        self.write(&format!("%!{verb}("));
        self.write(value.type_name());
        if !value.is_nil() {
            self.write("=");
            self.complaining = true;
            self.value(value, true)?;
            self.complaining = false;
        }
        self.write(")");
        self.verb = verb;
        Ok(())
    }

    fn address(&mut self, address: usize) {
        Style { sharp: !self.style.sharp, ..self.style }.integer(self.out, address as i128, 'x');
    }

    fn bytes(&mut self, bytes: &[u8], type_name: &str) -> Result<()> {
        if self.verb != 'v' && self.style.string(self.out, bytes, self.verb) {
            return Ok(());
        }
        let opening = if self.go_syntax { type_name } else { "" };
        self.sequence(opening, '[', bytes, |printer, &byte| printer.value(&Value::Uint8(byte), false))
    }

    fn list(&mut self, list: &List) -> Result<()> {
        let opening = if self.go_syntax { list.go_type().name } else { "" };
        if self.go_syntax && list.is_nil() {
            self.write(&format!("{opening}(nil)"));
            return Ok(());
        }
        self.sequence(opening, '[', list, |printer, item| printer.value(item, false))
    }

    fn map(&mut self, map: &Map) -> Result<()> {
        let opening = if self.go_syntax { map.go_type().name } else { "map" };
        if self.go_syntax && map.is_nil() {
            self.write(&format!("{opening}(nil)"));
            return Ok(());
        }
        self.sequence(opening, '[', &map.entries(), |printer, (key, item)| {
            printer.value(&Value::Str(key.clone()), false)?;
            printer.write(":");
            printer.value(item, false)
        })
    }

    fn object(&mut self, value: &Value, object: &dyn Object, outermost: bool) -> Result<()> {
        let wants_text = !self.go_syntax && !self.complaining && matches!(self.verb, 'v' | 's' | 'q' | 'x' | 'X');
        if let Some(text) = wants_text.then(|| object.string()).flatten() {
            self.style.string(self.out, &text, self.verb);
            return Ok(());
        }
        if let Some(text) = (self.go_syntax && !self.complaining).then(|| object.go_string()).flatten() {
            self.style.text(self.out, &text);
            return Ok(());
        }
        if let Some(underlying) = object.underlying() {
            return if self.scalar(&underlying) { Ok(()) } else { self.complain(value) };
        }
        match (value.kind(), outermost) {
            (Kind::Pointer, false) if self.verb == 'v' => self.address(address_of(object)),
            (Kind::Pointer, false) => return self.complain(value),
            (Kind::Pointer, true) => {
                self.write("&");
                return self.structure(object);
            }
            _ => return self.structure(object),
        }
        Ok(())
    }

    pub(super) fn structure(&mut self, object: &dyn Object) -> Result<()> {
        let opening = if self.go_syntax { object.type_name().trim_start_matches('*') } else { "" };
        self.sequence(opening, '{', &object.fields(), |printer, (name, field)| {
            if printer.field_names {
                printer.write(name);
                printer.write(":");
            }
            printer.value(field, false)
        })
    }

    /// Prints items between brackets, which are always braces in Go syntax.
    fn sequence<T>(
        &mut self,
        opening: &str,
        bracket: char,
        items: &[T],
        print: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        let (open, close) = if self.go_syntax || bracket == '{' { ("{", "}") } else { ("[", "]") };
        self.walk.enter()?;
        self.write(opening);
        self.write(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.write(if self.go_syntax { ", " } else { " " });
            }
            print(self, item)?;
            limits::check_text(self.out.len())?;
        }
        self.write(close);
        self.walk.leave();
        Ok(())
    }
}

fn address_of(object: &dyn Object) -> usize {
    std::ptr::from_ref(object).addr()
}
