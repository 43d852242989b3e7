//! Where a render gets its randomness and its time, and the record of whether it used them.

use std::cell::Cell;

use gotemplate::{Error, Executor, Result};
use jiff::Timestamp;
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;

/// The randomness and the clock of one render.
pub(crate) struct Entropy {
    stream: Cell<Stream>,
    usage: Cell<Usage>,
    now: Option<Timestamp>,
    is_preview: bool,
    is_stand_in: bool,
    is_probe: bool,
    is_repeatable: bool,
}

/// What a stretch of a render drew on, so that running it again could give other text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub(crate) random: bool,
    pub(crate) clock: bool,
}

#[derive(Clone, Copy)]
struct Stream {
    seed: [u8; 32],
    calls: u64,
}

impl Entropy {
    /// Fresh randomness and the real clock.
    pub(crate) fn system() -> Self {
        let stream = Cell::new(Stream { seed: rand::random(), calls: 0 });
        Self {
            stream,
            usage: Cell::default(),
            now: None,
            is_preview: false,
            is_stand_in: false,
            is_probe: false,
            is_repeatable: false,
        }
    }

    /// For a render whose output is neither applied nor shown. To save time, all its RSA keys of a size are the same.
    pub(crate) fn preview() -> Self {
        Self { is_preview: true, ..Self::system() }
    }

    /// For a render that is only compared. It follows from `seed`, and its RSA keys and password hashes are of quicker
    /// kinds.
    pub(crate) fn stand_in(seed: u8) -> Self {
        Self { stream: Cell::new(Stream { seed: [seed; 32], calls: 0 }), is_stand_in: true, ..Self::system() }
    }

    /// For a render that only shows where values go. It is always the same, and a password's hash is the password.
    pub(crate) fn probe() -> Self {
        Self { is_probe: true, ..Self::stand_in(0) }.at(Timestamp::UNIX_EPOCH)
    }

    /// Stops the clock at `now`.
    pub(crate) fn at(self, now: Timestamp) -> Self {
        Self { now: Some(now), ..self }
    }

    /// Refuses the functions whose random results would not stay the same under one seed.
    pub(crate) fn repeatable(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    /// What was used since the last call.
    pub(crate) fn take_usage(&self) -> Usage {
        self.usage.take()
    }

    /// Runs `work` with randomness that follows from `seed` alone, and says what it used. Scopes may nest.
    pub(crate) fn scoped<T>(&self, seed: [u8; 32], work: impl FnOnce() -> T) -> (T, Usage) {
        let (stream, usage) = (self.stream.replace(Stream { seed, calls: 0 }), self.usage.take());
        let result = work();
        self.stream.set(stream);
        (result, self.usage.replace(usage))
    }

    pub(super) fn is_preview(&self) -> bool {
        self.is_preview
    }

    pub(super) fn is_stand_in(&self) -> bool {
        self.is_stand_in
    }

    pub(super) fn is_probe(&self) -> bool {
        self.is_probe
    }

    /// Fails in a repeatable render. `why` completes "it cannot be repeated, because".
    pub(super) fn refuse_if_repeatable(&self, why: &str) -> Result<()> {
        match self.is_repeatable {
            true => Err(Error::new(format!("it cannot give the same result in every plan and upgrade, because {why}"))),
            false => Ok(()),
        }
    }
}

/// A generator for one call. Each call has a stream of its own, so how much one draws does not move the next.
pub(super) fn generator(executor: &Executor) -> Result<ChaCha20Rng> {
    let entropy: &Entropy = executor.state()?;
    let Stream { seed, calls } = entropy.stream.get();
    entropy.stream.set(Stream { seed, calls: calls + 1 });
    entropy.usage.set(Usage { random: true, ..entropy.usage.get() });
    let mut generator = ChaCha20Rng::from_seed(seed);
    generator.set_stream(calls);
    Ok(generator)
}

pub(super) fn now(executor: &Executor) -> Result<Timestamp> {
    let entropy: &Entropy = executor.state()?;
    entropy.usage.set(Usage { clock: true, ..entropy.usage.get() });
    Ok(entropy.now.unwrap_or_else(Timestamp::now))
}

/// Whether the clock is the real one.
pub(super) fn is_running(executor: &Executor) -> Result<bool> {
    Ok(executor.state::<Entropy>()?.now.is_none())
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;
    use std::sync::{Arc, LazyLock};

    use gotemplate::{Functions, TemplateSet, Value};

    use super::*;

    fn run(entropy: Entropy, seed: u8, template: &str) -> (Result<String>, Usage) {
        static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
            let mut functions = Functions::new();
            crate::functions::register(&mut functions, Default::default());
            functions
        });
        let entropy = Rc::new(entropy);
        let executor = Executor::new(Arc::new(TemplateSet::new()), &FUNCTIONS).with_state(Rc::clone(&entropy));
        let execute =
            || executor.execute_text(&template.into(), Value::Nil).map(|text| String::from_utf8(text).unwrap());
        entropy.scoped([seed; 32], execute)
    }

    /// If this text changed, an upgrade of the provider would change every generated password.
    #[test]
    fn a_seed_gives_the_same_text_in_every_version() {
        let template = r#"{{ randAlphaNum 8 }} {{ randInt 0 1000 }} {{ uuidv4 }} {{ shuffle "abcdef" }} {{ randBytes 3 }}
            {{- range list (genPrivateKey "ecdsa") (genPrivateKey "ed25519") (encryptAES "k" "a") (bcrypt "a") }} {{ adler32sum . }}{{ end }}"#;
        let (text, usage) = run(Entropy::system().repeatable(), 1, template);
        assert_eq!(
            text.unwrap(),
            "4hRtKRgb 376 0761b95f-956a-44d7-978f-3fcd59609b15 bcdfea V9Si 1821131387 3138724124 1362366079 596120158"
        );
        assert_eq!(usage, Usage { random: true, clock: false });
        assert!(!run(Entropy::system(), 2, "{{ randAlphaNum 8 }}").0.unwrap().starts_with("4hRtKRgb"));
    }

    #[test]
    fn a_seed_gives_the_same_rsa_key_in_every_version() {
        let key = run(Entropy::system().repeatable(), 1, r#"{{ genPrivateKey "rsa" | adler32sum }}"#).0;
        assert_eq!(key.unwrap(), "1698768632");
    }

    #[test]
    fn how_much_one_call_draws_does_not_move_the_next() {
        let second = |length| {
            run(Entropy::system(), 1, &format!("{{{{ $_ := randAlpha {length} }}}}{{{{ uuidv4 }}}}")).0.unwrap()
        };
        assert_eq!(second(1), second(500));
    }

    #[test]
    fn the_clock_is_noticed_only_when_it_is_read() {
        let stopped = || Entropy::system().at(Timestamp::UNIX_EPOCH);
        let (text, usage) = run(stopped(), 1, r#"{{ now }} {{ date "2006" "not a time" }}"#);
        assert_eq!((text.unwrap().as_str(), usage.clock), ("1970-01-01 00:00:00 +0000 UTC 1970", true));
        assert_eq!(run(stopped(), 1, r#"{{ date "2006" 0 }}"#).1, Usage::default());
    }

    #[test]
    fn a_repeatable_render_refuses_certificates_by_name() {
        let error = run(Entropy::system().repeatable(), 1, r#"{{ genCA "a" 1 }}"#).0.unwrap_err();
        assert_eq!(error.function(), Some("genCA"));
    }
}
