//! One try of one request.

mod dial;
mod message;
mod pool;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http::Method;

use crate::{Error, Proxies, Tls};
use dial::Dialer;
pub use message::{Body, Request, Response, basic_authorization, login_in};
use pool::Pool;
use traffic::Traffic;

/// A `GET` that meets this much silence is sent again on a new connection, and the first answer counts. So a dead
/// connection costs little time, and a slow server is still waited for.
const HEDGE_AFTER: Duration = Duration::from_secs(20);
const MOST_COPIES: usize = 3;

/// Sends requests with one TLS set-up. Clones share their connections.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    dialer: Dialer,
    pool: Pool,
    traffic: Traffic,
}

impl Client {
    /// Reads no file and opens no connection yet.
    pub fn new(tls: &Tls, proxies: Proxies) -> Self {
        Self(Arc::new(Shared { dialer: Dialer::new(tls, proxies), pool: Pool::default(), traffic: Traffic::new() }))
    }

    /// The response, with any status. `timeout` limits silence, not the transfer: it does not run while large
    /// bodies, this request's or others', are on their way.
    pub async fn send(&self, request: &Request, timeout: Duration) -> Result<Response, Error> {
        let Shared { traffic, pool, .. } = &*self.0;
        let _upload = traffic.upload(request.body.len());
        let mut copies = FuturesUnordered::from_iter([self.exchange(request)]);
        let mut expiry = std::pin::pin!(traffic.silence(timeout));
        loop {
            let may_hedge = request.method == Method::GET && copies.len() < MOST_COPIES;
            tokio::select! {
                Some(outcome) = copies.next() => {
                    if outcome.is_ok() || copies.is_empty() {
                        return outcome;
                    }
                }
                () = traffic.silence(HEDGE_AFTER), if may_hedge => {
                    pool.retire(&request.url);
                    copies.push(self.exchange(request));
                }
                () = &mut expiry => {
                    pool.retire(&request.url);
                    return Err(Error::Timeout(timeout));
                }
            }
        }
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Error> {
        let lease = self.0.pool.lease(request, &self.0.dialer).await?;
        let (head, incoming) = lease.send(request).await?.into_parts();
        Ok(Response::new(request, head, incoming, lease, self.clone()))
    }
}
