use std::collections::BTreeMap;
use std::rc::Rc;

use gotemplate::{Function, Int, LazyMap, Map, Object, Str, Value};

use crate::render_files;

struct Point(i64);

impl Object for Point {
    fn type_name(&self) -> &'static str {
        "*geo.Point"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("X", Value::Int(self.0)), ("Name", "p".into())]
    }

    fn method(&self, name: &str) -> Option<Function> {
        (name == "Move").then(|| Function::new(|point: Rc<Point>, Int(by): Int| Value::object(Point(point.0 + by))))
    }
}

#[test]
fn objects_have_fields_and_methods_and_print_as_in_go() {
    let render = |source| render_files(&[("a", source)], || Value::object(Point(1))).map_err(|error| error.cause());
    assert_eq!(render("{{ (.Move 2).X }} {{ (3 | .Move).X }} {{ . }}").unwrap(), "3 4 {1 p}");
    assert_eq!(
        render("{{ printf `%v %+[1]v %#[1]v` . }}").unwrap(),
        r#"&{1 p} &{X:1 Name:p} &geo.Point{X:1, Name:"p"}"#
    );
    assert_eq!(render("{{ .Move }}").unwrap_err(), "wrong number of args for Move: want 1 got 0");
    assert_eq!(render("{{ .Move 1.5 }}").unwrap_err(), "expected int; found 1.5");
    assert_eq!(render("{{ .Y }}").unwrap_err(), "can't evaluate field Y in type *geo.Point");
}

/// A map that must never be asked for the value of `costly`.
struct Guarded;

impl LazyMap for Guarded {
    fn keys(&self) -> Vec<Str> {
        vec!["costly".into(), "cheap".into()]
    }

    fn is_empty(&self) -> bool {
        false
    }

    fn contains_key(&self, key: &[u8]) -> bool {
        self.keys().contains(&key.into())
    }

    fn get(&self, key: &[u8]) -> Option<Value> {
        assert_ne!(key, b"costly");
        self.contains_key(key).then(|| "value".into())
    }
}

#[test]
fn a_lazy_map_works_out_only_what_is_read() {
    let source =
        "{{ range $k, $v := set (deepCopy .) `added` 1 }}{{ if ne $k `costly` }}{{ $v }} {{ end }}{{ end }}{{ len . }}";
    assert_eq!(render_files(&[("a", source)], || Map::lazy(Guarded).into()).unwrap(), "1 value 2");
}

#[test]
fn a_large_map_stays_in_order_through_changes() {
    let (map, mut model) = (Map::new(), BTreeMap::new());
    for step in 0..6_000_usize {
        let key = (step * 7_919 % 2_003).to_string();
        if step % 5 == 4 {
            map.remove(&key);
            model.remove(&key);
        } else {
            map.insert(key.as_str(), step);
            model.insert(key, step);
        }
    }
    assert_eq!(Value::from(map).to_json().unwrap(), serde_json::json!(model));
}
