//! Loads and records `fixtures/format-1`: a configuration in `work/`, its `state.json`, and its `objects.json`.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use testbed::{Workspace, tools};

const FOLDER: &str = "acceptance-tests/fixtures/format-1";
/// Records and state name it, and are loaded as they were stored. So the tests take turns in it.
const NAMESPACE: &str = "format-1";
const DEFINITION: &str = "tills.format-1.example.test";
const KINDS: [&str; 3] = ["ConfigMap", "Secret", "Till.format-1.example.test"];

/// A workspace with the fixture's configuration, and sole use of its namespace.
pub(super) struct Fixture {
    workspace: Workspace,
    _turn: MutexGuard<'static, ()>,
}

impl Fixture {
    /// With the stored state and objects.
    pub(super) fn load() -> Self {
        let fixture = Self::empty();
        fixture.write("terraform.tfstate", stored("state.json"));
        fixture.load_objects();
        fixture
    }

    pub(super) fn load_objects(&self) {
        for object in serde_json::from_str::<Vec<Value>>(&stored("objects.json")).unwrap() {
            if object["metadata"]["name"] != DEFINITION || self.definition().is_none() {
                self.create(&object.to_string());
            }
        }
    }

    fn configuration() -> Workspace {
        let t = Workspace::in_namespace(NAMESPACE);
        t.copy(&format!("{FOLDER}/work"), "");
        t.require_provider(testbed::ADDRESS);
        t
    }

    /// With neither.
    pub(super) fn empty() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let fixture = Self { workspace: Self::configuration(), _turn };
        if fixture.definition().is_some() {
            for (kind, object) in fixture.objects() {
                fixture.delete(kind, object["metadata"]["name"].as_str().unwrap());
            }
        }
        fixture
    }

    fn definition(&self) -> Option<Value> {
        self.get("CustomResourceDefinition", DEFINITION)
    }

    fn objects(&self) -> Vec<(&'static str, Value)> {
        let mut objects = Vec::new();
        for kind in KINDS {
            let names =
                self.list(kind, "").into_iter().map(|item| item["metadata"]["name"].as_str().unwrap().to_owned());
            // The items of a list lack their kind, so each is read again.
            objects
                .extend(names.filter(|name| name != "kube-root-ca.crt").map(|name| (kind, self.object(kind, &name))));
        }
        objects
    }
}

fn stored(file: &str) -> String {
    fs::read_to_string(tools::repository().join(FOLDER).join(file)).unwrap()
}

impl Deref for Fixture {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

/// Writes what `TESTBED_PROVIDER` stores into `target/tmp`. Format 1 was recorded from the first release's binary.
#[test]
#[ignore = "records a fixture"]
fn record() {
    let t = Fixture::empty();
    for greeting in ["first", "second", "third"] {
        t.terraform(&["apply", "-auto-approve", &format!("-var=greeting={greeting}")]).succeeds();
    }
    t.terraform(&["apply", "-auto-approve", "-var=unfinished_image=broken"]).fails();
    t.apply();

    let mut objects = vec![t.definition().unwrap()];
    objects.extend(t.objects().into_iter().map(|(_, object)| object));
    for object in &mut objects {
        object.as_object_mut().unwrap().remove("status");
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|field, _| ["name", "namespace", "labels", "annotations"].contains(&field.as_str()));
    }
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    fs::write(folder.join("objects.json"), serde_json::to_string_pretty(&objects).unwrap() + "\n").unwrap();
    fs::write(folder.join("state.json"), t.read("terraform.tfstate")).unwrap();
}
