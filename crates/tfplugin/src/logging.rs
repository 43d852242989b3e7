//! Logs on standard error, as the JSON lines that Terraform merges into its own log.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

/// Libraries are left out: theirs are the logs that hold request bodies and headers.
const OUR_CRATES: [&str; 6] = ["terraform_provider_helm", "tfplugin", "engine", "sources", "net", "chart"];

static DEBUG_AS_INFO: AtomicBool = AtomicBool::new(false);

/// Shows debug lines at `TF_LOG=INFO`, without the flood that Terraform's own debug level brings.
pub fn promote_debug() {
    DEBUG_AS_INFO.store(true, Ordering::Relaxed);
}

pub(crate) fn init() {
    let wanted = ["TF_LOG_PROVIDER_HELM", "TF_LOG_PROVIDER", "TF_LOG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|level| !level.is_empty()));
    // Terraform reads a level that it does not know, such as JSON or 1, as TRACE.
    let level = wanted.map_or(LevelFilter::OFF, |level| match level.to_ascii_uppercase().as_str() {
        "OFF" => LevelFilter::OFF,
        "ERROR" => LevelFilter::ERROR,
        "WARN" => LevelFilter::WARN,
        "INFO" => LevelFilter::INFO,
        "DEBUG" => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    });
    let heard = if level == LevelFilter::INFO { LevelFilter::DEBUG } else { level };
    let lines =
        tracing_subscriber::fmt::layer().with_ansi(false).with_writer(std::io::stderr).event_format(Line(level));
    tracing_subscriber::registry().with(lines).with(Targets::from_iter(OUR_CRATES.map(|name| (name, heard)))).init();
}

struct Line(LevelFilter);

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let level = match *event.metadata().level() {
            Level::DEBUG if DEBUG_AS_INFO.load(Ordering::Relaxed) => Level::INFO,
            level => level,
        };
        if level > self.0 {
            return Ok(());
        }
        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        let line = serde_json::json!({
            "@level": level.as_str().to_ascii_lowercase(),
            "@message": message,
            "@timestamp": jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6fZ").to_string(),
        });
        writeln!(writer, "{line}")
    }
}
