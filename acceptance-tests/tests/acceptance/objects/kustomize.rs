//! Random patches of random manifests give the objects that the real Kustomize gives.
//!
//! `PATCH_CASES` sets their number, and `TEST_SEED` the seed.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use testbed::{Workspace, tools};

const KINDS: [(&str, &str); 5] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("v1", "Service"),
    ("v1", "ConfigMap"),
    ("example.test/v1", "Widget"),
];
const WORDS: [&str; 3] = ["a", "b", "c"];

/// Draws objects or, with `is_patch`, the patches of such objects.
struct Draw {
    random: StdRng,
    is_patch: bool,
}

impl Draw {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.random).unwrap()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.gen_bool(probability)
    }

    /// Some of the fields. A patch may null one, or replace or delete the map.
    fn some_of(&mut self, fields: Value) -> Value {
        let mut map = json!({});
        for (name, value) in fields.as_object().unwrap() {
            if self.is_patch && self.chance(0.08) {
                map[name] = Value::Null;
            } else if self.chance(0.6) && *value != json!([]) && *value != json!({}) {
                map[name] = value.clone();
            }
        }
        map
    }

    fn texts(&mut self) -> Value {
        let fields = WORDS.map(|key| (key, self.pick(&["x", "z", "two\nlines"]))).into_iter().collect();
        let mut map = self.some_of(fields);
        if self.is_patch && self.chance(0.1) && !map.to_string().contains("null") {
            map["$patch"] = self.pick(&["replace", "delete"]).into();
        }
        map
    }

    /// Items with distinct keys. A patch may delete some, or replace the list.
    fn keyed(&mut self, key: &str, keys: [Value; 3], is_merged: bool, item: impl Fn(&mut Self) -> Value) -> Value {
        let (mut keys, mut items) = (keys.to_vec(), Vec::new());
        keys.shuffle(&mut self.random);
        keys.truncate(self.random.gen_range(0..=3));
        // What is replaced whole is data, and holds no directives.
        let was_patch = self.is_patch;
        let replaces = was_patch && is_merged && self.chance(0.1);
        self.is_patch &= is_merged && !replaces;
        for value in keys {
            let mut fields = if self.is_patch && self.chance(0.2) { json!({"$patch": "delete"}) } else { item(self) };
            fields[key] = value;
            items.push(fields);
        }
        self.is_patch = was_patch;
        items.extend((replaces && !items.is_empty()).then(|| json!({"$patch": "replace"})));
        items.into()
    }

    fn named(&mut self, is_merged: bool, item: impl Fn(&mut Self) -> Value) -> Value {
        self.keyed("name", WORDS.map(Value::from), is_merged, item)
    }

    fn ports(&mut self, key: &str, is_merged: bool) -> Value {
        self.keyed(key, [80, 443, 53].map(Value::from), is_merged, |draw| json!({"name": draw.pick(&WORDS)}))
    }

    fn pod(&mut self, is_merged: bool) -> Value {
        let container = |draw: &mut Self| {
            let fields = json!({
                "image": draw.pick(&["app:1", "app:2"]),
                "args": [draw.pick(&WORDS), draw.pick(&WORDS)],
                "env": draw.named(is_merged, |draw| json!({"value": draw.pick(&["x", "z", "1"])})),
                "ports": draw.ports("containerPort", is_merged),
                "volumeMounts": draw.keyed("mountPath", ["/a", "/b", "/c"].map(Value::from), is_merged, |draw| json!({"name": draw.pick(&WORDS)})),
            });
            draw.some_of(fields)
        };
        let fields = json!({
            "containers": self.named(is_merged, container),
            "initContainers": self.named(is_merged, container),
            "volumes": self.named(is_merged, |draw| json!({"configMap": {"name": draw.pick(&WORDS)}})),
            "imagePullSecrets": self.named(is_merged, |_| json!({})),
            "tolerations": self.keyed("key", WORDS.map(Value::from), false, |_| json!({"operator": "Exists"})),
            "nodeSelector": self.texts(),
        });
        self.some_of(fields)
    }

    fn object(&mut self, (api_version, kind): (&str, &str), name: &str) -> Value {
        let mut object = match kind {
            "ConfigMap" => json!({"data": self.texts()}),
            "Service" => {
                let fields = json!({"ports": self.ports("port", true), "selector": self.texts()});
                json!({"spec": self.some_of(fields)})
            }
            _ => json!({"spec": {"replicas": self.pick(&[1, 2]), "template": {"spec": self.pod(kind != "Widget")}}}),
        };
        (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
        object["metadata"] = json!({"name": name, "labels": {"tier": self.pick(&WORDS)}});
        object
    }

    fn target(&mut self, (api_version, kind): (&str, &str)) -> Value {
        let mut target = json!({"kind": kind});
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        for (field, value) in [
            ("group", group),
            ("version", version),
            ("name", self.pick(&["web", "w.*", "web|db", "we"])),
            ("labelSelector", self.pick(&["tier=a", "tier!=a", "tier in (a, b)", "tier", "!other"])),
        ] {
            if self.chance(0.3) {
                target[field] = value.into();
            }
        }
        target
    }

    fn operation(&mut self) -> Value {
        let (key, word) = (self.pick(&["a", "example.test~1b"]), self.pick(&WORDS));
        match self.random.gen_range(0..5) {
            0 => json!([{"op": "add", "path": format!("/metadata/labels/{key}"), "value": word}]),
            1 => json!([{"op": "replace", "path": format!("/metadata/labels/{key}"), "value": word}]),
            2 => json!([{"op": "copy", "from": "/metadata/name", "path": format!("/metadata/labels/{key}")}]),
            3 => json!([
                {"op": "add", "path": "/list", "value": ["x", "z"]},
                {"op": "add", "path": self.pick(&["/list/-", "/list/0", "/list/1"]), "value": word},
                {"op": "move", "from": "/list/0", "path": "/moved"},
            ]),
            _ => {
                json!([{"op": "add", "path": "/gone", "value": 1}, {"op": "test", "path": "/gone", "value": 1}, {"op": "remove", "path": "/gone"}])
            }
        }
    }

    /// An entry of a kustomization's `patches`.
    fn patch(&mut self, is_last: bool) -> Value {
        let kind @ (api_version, kind_name) = self.pick(&KINDS);
        let name = self.pick(&["web", "db"]);
        let (target, patch) = match self.random.gen_range(0..6) {
            0 => (self.target(kind), self.operation()),
            1 | 2 => (self.target(kind), self.object(kind, "any")),
            3 if is_last => (
                Value::Null,
                json!({"apiVersion": api_version, "kind": kind_name, "metadata": {"name": name}, "$patch": "delete"}),
            ),
            _ => (Value::Null, self.object(kind, name)),
        };
        let patch = serde_yaml::to_string(&patch).unwrap();
        if target.is_null() { json!({"patch": patch}) } else { json!({"target": target, "patch": patch}) }
    }
}

fn by_name(stream: &str) -> BTreeMap<String, Value> {
    let objects = stream.split("\n---\n").map(|text| serde_yaml::from_str::<Value>(&format!("{text}\n")).unwrap());
    let objects = objects.filter(|object| !object.is_null());
    objects.map(|object| (format!("{} {}", object["kind"], object["metadata"]["name"]), object)).collect()
}

#[test]
fn patches_give_what_kustomize_gives() {
    let setting = |name, default| std::env::var(name).map_or(default, |text: String| text.parse().unwrap());
    let (cases, t) = (setting("PATCH_CASES", 40), Workspace::offline());
    let mut draw = Draw { random: StdRng::seed_from_u64(setting("TEST_SEED", 1)), is_patch: false };
    for case in 0..cases {
        draw.is_patch = false;
        let objects =
            KINDS.map(|kind| ["web", "db"].map(|name| serde_yaml::to_string(&draw.object(kind, name)).unwrap()));
        t.write(&format!("{case}/objects.yaml"), objects.concat().join("---\n"));
        draw.is_patch = true;
        let mut patches: Vec<_> = (0..4).map(|number| draw.patch(number == 3)).collect();
        t.write(
            &format!("{case}/kustomization.yaml"),
            json!({"resources": ["objects.yaml"], "patches": patches}).to_string(),
        );
        // Kustomize passes over a target that matches nothing.
        patches.iter_mut().for_each(|patch| patch["optional"] = true.into());
        t.write(&format!("{case}/patches.yaml"), json!(patches).to_string());
    }
    t.configure(&format!(
        r#"data "helm_template" "each" {{
             count           = {cases}
             name            = "web"
             extra_manifests = [file("${{count.index}}/objects.yaml")]
             patches         = [file("${{count.index}}/patches.yaml")]
           }}
           output "manifests" {{ value = data.helm_template.each[*].manifest }}"#
    ));
    t.apply();
    let mut compared = 0;
    for (case, ours) in t.output("manifests").as_array().unwrap().iter().enumerate() {
        let theirs = t.spawn_program(&tools::find("kustomize"), &["build", &case.to_string()]).wait().succeeds();
        let (ours, theirs) = (by_name(ours.as_str().unwrap()), by_name(&theirs.stdout));
        let patches = t.read(&format!("{case}/patches.yaml"));
        assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()), "case {case}: {patches}");
        // Kustomize copies a directive into the object where that lacks the list. The API server would refuse it.
        for (name, object) in ours.iter().filter(|(name, _)| !theirs[*name].to_string().contains("$patch")) {
            compared += 1;
            assert!(*object == theirs[name], "case {case}:\nours   {object}\ntheirs {}\n{patches}", theirs[name]);
        }
    }
    println!("{compared} objects of {cases} cases agree");
    assert!(compared > cases * 9, "too few objects were compared");
}
