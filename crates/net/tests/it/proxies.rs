//! The name `far.test` resolves nowhere, so these requests succeed only through their proxy.

use net::{Client, Error, Proxies};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;

use crate::connections::trusting;
use crate::server::Server;
use crate::{get, text};

fn through(proxy: &str) -> Client {
    trusting(Proxies::only(proxy).unwrap())
}

#[tokio::test]
async fn plain_http_is_forwarded_with_the_proxys_login() {
    let proxy = Server::plain().await;
    let seen = text(&through(&format!("me:p%40ss@127.0.0.1:{}", proxy.port)), &get("http://far.test/a")).await.unwrap();
    assert!(seen.starts_with("http://far.test/a ") && seen.contains(r#""proxy-authorization": "Basic bWU6cEBzcw==""#));
}

#[tokio::test]
async fn https_is_tunnelled_and_a_refusal_is_named() {
    let target = Server::self_signed().await.port;
    let proxy = Server::listen(move |socket| async move {
        let (mut client, mut head) = (BufReader::new(socket), String::new());
        while client.read_line(&mut head).await? > 2 {}
        if !(head.starts_with("CONNECT far.test:443 ") && head.contains("Proxy-Authorization: Basic bWU6cEBzcw==")) {
            return client.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await;
        }
        client.write_all(b"HTTP/1.0 200 Connection established\r\n\r\n").await?;
        copy_bidirectional(&mut client, &mut TcpStream::connect(("127.0.0.1", target)).await?).await.map(drop)
    })
    .await;
    let with = |password| through(&format!("http://me:{password}@127.0.0.1:{}", proxy.port));
    let seen = text(&with("p%40ss"), &get("https://far.test")).await.unwrap();
    assert!(!seen.contains("authorization"), "{seen}");
    let error = text(&with("hunter2"), &get("https://far.test")).await.unwrap_err();
    assert!(error.to_string().contains("407") && !error.to_string().contains("hunter2") && !error.is_transient());
}

#[tokio::test]
async fn a_socks_proxy_gets_the_login_and_resolves_the_name() {
    let target = Server::self_signed().await.port;
    let proxy = Server::listen(move |mut client| async move {
        let exchanges: [(&[u8], &[u8]); 3] = [
            (&[5, 1, 2], &[5, 2]),
            (b"\x01\x02me\x04p@ss", &[1, 0]),
            (b"\x05\x01\x00\x03\x08far.test\x01\xbb", &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]),
        ];
        for (expected, answer) in exchanges {
            let mut heard = vec![0; expected.len()];
            client.read_exact(&mut heard).await?;
            assert_eq!(heard, expected);
            client.write_all(answer).await?;
        }
        copy_bidirectional(&mut client, &mut TcpStream::connect(("127.0.0.1", target)).await?).await
    })
    .await;
    for scheme in ["socks5", "socks5h"] {
        text(&through(&format!("{scheme}://me:p%40ss@127.0.0.1:{}", proxy.port)), &get("https://far.test"))
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn a_proxy_without_tls_is_not_taken_for_a_server_without_tls() {
    let plain = Server::plain().await.url("https");
    assert!(matches!(text(&trusting(Proxies::default()), &get(&plain)).await, Err(Error::NotTls)));
    let error = text(&through(&plain), &get("https://far.test")).await.unwrap_err();
    assert!(matches!(error, Error::Proxy { .. }) && !error.is_transient(), "{error}");
}
