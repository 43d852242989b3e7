//! The configuration of one workspace, and the moves that a user makes in it.

use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Resource {
    Release,
    Application,
}

impl Resource {
    pub(super) fn releases(self) -> &'static [&'static str] {
        match self {
            Self::Release => &["db"],
            Self::Application => &["db", "web"],
        }
    }

    fn type_name(self) -> &'static str {
        match self {
            Self::Release => "helm_release",
            Self::Application => "helm_application",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Repetition {
    Single,
    Count,
    ForEach,
}

/// What `ignore_changes` lists.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ignored {
    Nothing,
    /// `values`, which sets the value `layer`, and a release's `version`.
    Layer,
    /// A release's `set` or an application's `inputs`, which set the value `single`.
    Single,
    All,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Move {
    EditLayer,
    EditSingle,
    Ignore(Ignored),
    CreateBeforeDestroy(bool),
    UpgradeInstall(bool),
    Rename {
        moved: bool,
    },
    Repeat {
        by: Repetition,
        moved: bool,
    },
    Replace,
    Taint,
    /// Adds a resource that depends on ours and fails.
    FailDependant,
    Remove,
    /// `terraform state rm`.
    Forget,
    Import,
    /// Goes back to an earlier state of this workspace.
    Restore(usize),
    HelmUpgrade(&'static str),
    HelmUninstall(&'static str),
    HelmInstall(&'static str),
}

impl Move {
    /// The moves before one apply. `backups` is the number of earlier states.
    pub(super) fn draw(random: &mut StdRng, resource: Resource, backups: usize) -> Vec<Self> {
        let release = *resource.releases().choose(random).unwrap();
        let ignored = *[Ignored::Nothing, Ignored::Layer, Ignored::Single, Ignored::All].choose(random).unwrap();
        let by = *[Repetition::Single, Repetition::Count, Repetition::ForEach].choose(random).unwrap();
        let moved = random.gen_bool(0.35);
        let mut moves = match random.gen_range(0..24) {
            0..3 => vec![Self::Rename { moved }],
            3..5 => vec![Self::Repeat { by, moved }],
            5..9 => vec![
                Self::CreateBeforeDestroy(random.gen_bool(0.6)),
                if random.gen_bool(0.7) { Self::Replace } else { Self::Taint },
            ],
            9..11 => vec![Self::Remove],
            11 => vec![Self::Forget],
            12 => vec![Self::Forget, Self::Import],
            13..16 if backups > 0 => vec![Self::Restore(random.gen_range(0..backups))],
            16..19 => vec![Self::Ignore(ignored), Self::HelmUpgrade(release)],
            19 => vec![Self::HelmUninstall(release)],
            20 => vec![Self::HelmUninstall(release), Self::HelmInstall(release)],
            _ => Vec::new(),
        };
        let replaces = moves.iter().any(|it| matches!(it, Self::Replace | Self::Taint));
        let extras = [
            (Self::EditLayer, 0.25),
            (Self::EditSingle, 0.25),
            (Self::Ignore(ignored), 0.1),
            (Self::UpgradeInstall(random.r#gen()), 0.2),
            (Self::FailDependant, if replaces { 0.5 } else { 0.05 }),
        ];
        moves.extend(extras.into_iter().filter(|(_, chance)| random.gen_bool(*chance)).map(|(extra, _)| extra));
        moves
    }
}

#[derive(Clone)]
pub(super) struct Configuration {
    pub(super) resource: Resource,
    pub(super) is_present: bool,
    pub(super) label: String,
    pub(super) repetition: Repetition,
    pub(super) layer: String,
    pub(super) single: String,
    pub(super) ignored: Ignored,
    pub(super) create_before_destroy: bool,
    pub(super) upgrade_install: bool,
}

impl Configuration {
    pub(super) fn address(&self) -> String {
        let key = match self.repetition {
            Repetition::Single => "",
            Repetition::Count => "[0]",
            Repetition::ForEach => "[\"one\"]",
        };
        format!("{}{key}", self.block())
    }

    pub(super) fn block(&self) -> String {
        format!("{}.{}", self.resource.type_name(), self.label)
    }

    pub(super) fn text(&self, namespace: &str) -> String {
        let Self { label, layer, single, create_before_destroy, upgrade_install, .. } = self;
        if !self.is_present {
            return String::new();
        }
        let (arguments, layer_arguments, single_argument) = match self.resource {
            Resource::Release => (
                format!(
                    r#"name            = "db"
                       chart           = "./store"
                       values          = ["layer: {layer}"]
                       set             = [{{ name = "single", value = "{single}" }}]
                       upgrade_install = {upgrade_install}"#
                ),
                "[values, version]",
                "[set]",
            ),
            Resource::Application => (
                format!(
                    r#"template = file("suite.yaml")
                       values   = {{ db = ["layer: {layer}"], web = ["layer: {layer}"] }}
                       inputs   = {{ single = "{single}" }}"#
                ),
                "[values]",
                "[inputs]",
            ),
        };
        let ignored = match self.ignored {
            Ignored::Nothing => "[]",
            Ignored::Layer => layer_arguments,
            Ignored::Single => single_argument,
            Ignored::All => "all",
        };
        let repetition = match self.repetition {
            Repetition::Single => "",
            Repetition::Count => "count = 1",
            Repetition::ForEach => "for_each = toset([\"one\"])",
        };
        format!(
            r#"resource "{}" "{label}" {{
                 {repetition}
                 namespace = "{namespace}"
                 {arguments}
                 lifecycle {{
                   create_before_destroy = {create_before_destroy}
                   ignore_changes        = {ignored}
                 }}
               }}
            "#,
            self.resource.type_name()
        )
    }
}
