//! A safe stream of events over libyaml. All of this crate's `unsafe` code is here.

#![expect(unsafe_code, reason = "libyaml has a C interface")]

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use unsafe_libyaml as unsafe_yaml;

use crate::yaml::error::Position;

/// One step of the grammar, borrowed from the parser.
pub(super) struct Event<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) anchor: Option<&'a [u8]>,
    pub(super) position: Position,
    /// The bytes of the text that it was read from.
    pub(super) span: Range<usize>,
}

pub(super) enum Kind<'a> {
    StreamStart,
    StreamEnd,
    DocumentStart { minor_version: Option<i32> },
    DocumentEnd,
    Alias(&'a [u8]),
    Scalar { text: &'a [u8], tag: Option<&'a [u8]>, style: Style },
    ListStart { flow: bool },
    MapStart { flow: bool },
    CollectionEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Plain,
    DoubleQuoted,
    Other,
}

/// libyaml's complaint.
pub(super) struct Fault {
    pub(super) stage: Stage,
    pub(super) problem: String,
    pub(super) position: Position,
    pub(super) offset: usize,
    /// Where the construct that could not be finished began.
    pub(super) context: Position,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Decoding characters. Only the offset is known.
    Reader,
    Scanner,
    Parser,
}

pub(super) struct Events<'text> {
    /// From `Box::into_raw`: the parser points at itself, so it must neither move nor be uniquely borrowed.
    parser: *mut MaybeUninit<unsafe_yaml::yaml_parser_t>,
    /// The last event, whose strings the caller may still be borrowing.
    current: MaybeUninit<unsafe_yaml::yaml_event_t>,
    text: PhantomData<&'text [u8]>,
}

impl<'text> Events<'text> {
    pub(super) fn new(text: &'text [u8]) -> Self {
        let parser = Box::into_raw(Box::new(MaybeUninit::<unsafe_yaml::yaml_parser_t>::uninit()));
        // SAFETY: `parser` is a live allocation. Initialising cannot fail, since this port of libyaml aborts when
        // memory runs out. The lifetime keeps `text` alive for as long as the parser reads it.
        unsafe {
            let _ = unsafe_yaml::yaml_parser_initialize(parser.cast());
            unsafe_yaml::yaml_parser_set_input_string(parser.cast(), text.as_ptr(), text.len() as u64);
        }
        Self { parser, current: MaybeUninit::zeroed(), text: PhantomData }
    }

    pub(super) fn next(&mut self) -> Result<Event<'_>, Fault> {
        let parser = self.parser.cast::<unsafe_yaml::yaml_parser_t>();
        // SAFETY: `current` is always zeroed or an event from this parser, and `&mut self` proves that nothing
        // borrows from it any more.
        unsafe {
            unsafe_yaml::yaml_event_delete(self.current.as_mut_ptr());
            if unsafe_yaml::yaml_parser_parse(parser, self.current.as_mut_ptr()).fail {
                return Err(fault(&*parser));
            }
            Ok(event(self.current.assume_init_ref()))
        }
    }
}

impl Drop for Events<'_> {
    fn drop(&mut self) {
        // SAFETY: both were initialised in `new`, and neither is used again.
        unsafe {
            unsafe_yaml::yaml_event_delete(self.current.as_mut_ptr());
            unsafe_yaml::yaml_parser_delete(self.parser.cast());
            drop(Box::from_raw(self.parser));
        }
    }
}

/// # Safety
/// `raw` was filled by `yaml_parser_parse` and has not been deleted.
unsafe fn event(raw: &unsafe_yaml::yaml_event_t) -> Event<'_> {
    // SAFETY: `type_` says which member of the union is set, and the event owns the strings that it points to.
    let (kind, anchor) = unsafe {
        match raw.type_ {
            unsafe_yaml::YAML_SCALAR_EVENT => {
                let scalar = &raw.data.scalar;
                let text = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                let style = match scalar.style {
                    unsafe_yaml::YAML_PLAIN_SCALAR_STYLE => Style::Plain,
                    unsafe_yaml::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::DoubleQuoted,
                    _ => Style::Other,
                };
                (Kind::Scalar { text, tag: c_string(scalar.tag), style }, c_string(scalar.anchor))
            }
            unsafe_yaml::YAML_MAPPING_START_EVENT => {
                let map = &raw.data.mapping_start;
                (Kind::MapStart { flow: map.style == unsafe_yaml::YAML_FLOW_MAPPING_STYLE }, c_string(map.anchor))
            }
            unsafe_yaml::YAML_SEQUENCE_START_EVENT => {
                let list = &raw.data.sequence_start;
                (Kind::ListStart { flow: list.style == unsafe_yaml::YAML_FLOW_SEQUENCE_STYLE }, c_string(list.anchor))
            }
            unsafe_yaml::YAML_MAPPING_END_EVENT | unsafe_yaml::YAML_SEQUENCE_END_EVENT => (Kind::CollectionEnd, None),
            unsafe_yaml::YAML_ALIAS_EVENT => (Kind::Alias(c_string(raw.data.alias.anchor).unwrap_or_default()), None),
            unsafe_yaml::YAML_DOCUMENT_START_EVENT => {
                let version = raw.data.document_start.version_directive.as_ref();
                (Kind::DocumentStart { minor_version: version.map(|version| version.minor) }, None)
            }
            unsafe_yaml::YAML_DOCUMENT_END_EVENT => (Kind::DocumentEnd, None),
            unsafe_yaml::YAML_STREAM_START_EVENT => (Kind::StreamStart, None),
            _ => (Kind::StreamEnd, None),
        }
    };
    let span = raw.start_mark.index as usize..raw.end_mark.index as usize;
    Event { kind, anchor, position: position(raw.start_mark), span }
}

fn fault(parser: &unsafe_yaml::yaml_parser_t) -> Fault {
    // SAFETY: `problem` is null or a static C string.
    let problem = unsafe { c_string(parser.problem.cast()) }.unwrap_or(b"unknown problem parsing YAML content");
    let (stage, offset) = match parser.error {
        unsafe_yaml::YAML_READER_ERROR => (Stage::Reader, parser.problem_offset),
        unsafe_yaml::YAML_SCANNER_ERROR => (Stage::Scanner, parser.problem_mark.index),
        _ => (Stage::Parser, parser.problem_mark.index),
    };
    Fault {
        stage,
        problem: String::from_utf8_lossy(problem).into_owned(),
        position: position(parser.problem_mark),
        offset: offset as usize,
        context: position(parser.context_mark),
    }
}

fn position(mark: unsafe_yaml::yaml_mark_t) -> Position {
    Position { line: mark.line as u32 + 1, column: mark.column as u32 + 1 }
}

/// # Safety
/// `pointer` is null or a C string that lives for `'a`.
unsafe fn c_string<'a>(pointer: *const u8) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast::<c_char>()) }.to_bytes())
}
