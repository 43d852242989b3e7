//! The client against servers on loopback.

mod certificates;
mod connections;
mod proxies;
mod server;

use std::time::Duration;

use http::Method;
use net::{Client, Error, Request};

const TIMEOUT: Duration = Duration::from_secs(60);

fn get(url: &str) -> Request {
    Request::new(Method::GET, url.parse().unwrap())
}

async fn text(client: &Client, request: &Request) -> Result<String, Error> {
    let body = client.send(request, TIMEOUT).await?.body.collect(1 << 20, TIMEOUT).await?;
    Ok(String::from_utf8(body).unwrap())
}
