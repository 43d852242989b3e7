//! Following a set of objects through dropped connections and expired positions.

use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::BoxStream;
use serde::Deserialize;
use serde_json::Value;

use super::{Cluster, Error, LONGEST_OUTAGE, Query, Reason};

/// The server ends each watch after this long, so a longer silence means that the connection is dead.
const WATCH_LIFE: Duration = Duration::from_secs(45);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// Keeps a server that drops every watch at once from being flooded.
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// For a user who may list but not watch.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// News about a watched set of objects.
#[derive(Debug)]
pub(crate) enum Event {
    /// The whole set as it is now. Comes first, and again whenever the watch had to start over.
    Listed(Vec<Value>),
    /// An object was added or changed.
    Changed(Value),
    /// An object was deleted, or left the set.
    Deleted(Value),
}

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    change: String,
    object: Value,
}

struct Watch {
    cluster: Cluster,
    query: Query,
    /// The resource version to go on from; `None` when the set must be listed first.
    position: Option<String>,
    lines: Option<Lines>,
    has_listed: bool,
    may_watch: bool,
}

struct Lines {
    body: net::Body,
    unread: Vec<u8>,
}

impl Cluster {
    /// Follows a set of objects until the stream is dropped. Only an error that retries did not cure ends it.
    pub(crate) fn watch(&self, query: Query) -> BoxStream<'static, Result<Event, Error>> {
        let watch =
            Watch { cluster: self.clone(), query, position: None, lines: None, has_listed: false, may_watch: true };
        futures::stream::try_unfold(watch, |mut watch| async move { Ok(Some((watch.next().await?, watch))) }).boxed()
    }
}

impl Watch {
    async fn next(&mut self) -> Result<Event, Error> {
        loop {
            let Some(position) = self.position.clone() else {
                return self.list().await;
            };
            let Some(lines) = &mut self.lines else {
                self.connect(position).await?;
                continue;
            };
            match lines.next().await {
                Some(Line { change, object }) if change != "ERROR" => {
                    self.position = object["metadata"]["resourceVersion"].as_str().map(str::to_owned);
                    match change.as_str() {
                        "BOOKMARK" => {}
                        "DELETED" => return Ok(Event::Deleted(object)),
                        _ => return Ok(Event::Changed(object)),
                    }
                }
                // Listing again covers an expired position and a proxy that cuts every watch short alike.
                _ => self.start_over(RECONNECT_PAUSE).await,
            }
        }
    }

    async fn list(&mut self) -> Result<Event, Error> {
        let began = Instant::now();
        loop {
            match self.cluster.all_pages(&self.query).await {
                Ok(page) => {
                    (self.position, self.has_listed) = (Some(page.metadata.resource_version), true);
                    return Ok(Event::Listed(page.items));
                }
                Err(error) if error.is_outage() && self.has_listed && began.elapsed() < LONGEST_OUTAGE => {
                    self.start_over(POLL_INTERVAL).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn connect(&mut self, position: String) -> Result<(), Error> {
        if !self.may_watch {
            self.start_over(POLL_INTERVAL).await;
            return Ok(());
        }
        let mut request = (self.query.request("watch").with("watch", "true"))
            .with("resourceVersion", position)
            .with("timeoutSeconds", WATCH_LIFE.as_secs().to_string());
        request.path = self.cluster.path(&self.query.collection).await?;
        request.optional = true;
        match self.cluster.transport()?.open(request).await {
            Ok(body) => self.lines = Some(Lines { body, unread: Vec::new() }),
            Err(error) if error.is(Reason::Forbidden) || error.is(Reason::Unsupported) => self.may_watch = false,
            // If the fault lasts, the list reports it.
            Err(_) => self.start_over(POLL_INTERVAL).await,
        }
        Ok(())
    }

    async fn start_over(&mut self, pause: Duration) {
        (self.position, self.lines) = (None, None);
        tokio::time::sleep(pause).await;
    }
}

impl Lines {
    /// The next event, or `None` once the stream has ended in any way.
    async fn next(&mut self) -> Option<Line> {
        let mut searched = 0;
        loop {
            if let Some(end) = self.unread[searched..].iter().position(|byte| *byte == b'\n') {
                let line = serde_json::from_slice(&self.unread[..searched + end]).ok();
                self.unread.drain(..=searched + end);
                return line;
            }
            searched = self.unread.len();
            self.unread.extend_from_slice(&self.body.chunk(LONGEST_SILENCE).await.ok()??);
        }
    }
}
