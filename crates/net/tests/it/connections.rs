use std::time::Duration;

use futures::future::try_join_all;
use net::{Client, Error, Proxies, Request, Tls, Trust};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::server::{MOST_STREAMS, Server};
use crate::{TIMEOUT, get, text};

pub(crate) fn trusting(proxies: Proxies) -> Client {
    Client::new(&Tls { trust: Trust::Anyone, ..Tls::default() }, proxies)
}

#[tokio::test]
async fn connections_are_shared_and_used_again() {
    let (client, http2, http1) = (trusting(Proxies::default()), Server::self_signed().await, Server::plain().await);
    let request = get(&http2.url("https"));
    try_join_all((0..MOST_STREAMS).map(|_| text(&client, &request))).await.unwrap();
    for _ in 0..3 {
        text(&client, &get(&http1.url("http"))).await.unwrap();
    }
    assert_eq!((http2.connections(), http1.connections()), (1, 1));
}

#[tokio::test]
async fn streams_past_the_servers_limit_get_another_connection() {
    let (client, server) = (trusting(Proxies::default()), Server::self_signed().await);
    let mut watches = Vec::new();
    for _ in 0..2 * MOST_STREAMS {
        // Too short for a second copy of the request to come to the rescue.
        watches.push(
            client.send(&get(&format!("{}/endless", server.url("https"))), Duration::from_secs(15)).await.unwrap(),
        );
    }
    text(&client, &get(&server.url("https"))).await.unwrap();
    assert_eq!(server.connections(), 3);
}

#[tokio::test]
async fn an_urgent_request_does_not_queue_behind_a_large_one() {
    let (client, server) = (trusting(Proxies::default()), Server::self_signed().await);
    let large = Request { body: vec![0; 40 << 10].into(), ..get(&format!("{}/endless", server.url("https"))) };
    let _under_way = client.send(&large, TIMEOUT).await.unwrap();
    for (urgent, connections) in [(false, 1), (true, 2), (true, 2)] {
        text(&client, &Request { urgent, ..get(&server.url("https")) }).await.unwrap();
        assert_eq!(server.connections(), connections);
    }
}

#[tokio::test]
async fn silence_ends_a_request_and_retires_its_connection() {
    let (client, server) = (trusting(Proxies::default()), Server::self_signed().await);
    let short = Duration::from_millis(20);
    let response = client.send(&get(&format!("{}/endless", server.url("https"))), TIMEOUT).await.unwrap();
    assert!(matches!(response.body.collect(100, short).await, Err(Error::Timeout(_))));
    text(&client, &get(&server.url("https"))).await.unwrap();
    assert_eq!(server.connections(), 2);

    let mute = Server::listen(|mut socket| async move { tokio::io::copy(&mut socket, &mut tokio::io::sink()).await });
    assert!(matches!(client.send(&get(&mute.await.url("http")), short).await, Err(Error::Timeout(_))));
}

#[tokio::test]
async fn a_login_in_the_url_is_sent_as_a_header() {
    let server = Server::plain().await;
    let url = format!("http://me:p%40ss@127.0.0.1:{}/a?b#c", server.port);
    let seen = text(&trusting(Proxies::default()), &get(&url)).await.unwrap();
    assert!(seen.starts_with("/a?b {") && seen.contains("Basic bWU6cEBzcw==") && !seen.contains("me:"), "{seen}");
}

#[tokio::test(start_paused = true)]
async fn a_silent_read_is_sent_again_and_either_answer_counts() {
    // While a blocking task runs, the paused clock moves only when it is told to.
    let (_running, end) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || end.recv());
    for answering in 0..2 {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let request = get(&format!("http://{}", listener.local_addr().unwrap()));
        let reading = tokio::spawn(async move { text(&trusting(Proxies::default()), &request).await });
        let mut sockets = Vec::new();
        for pause in [21, 15] {
            let (mut socket, _) = listener.accept().await.unwrap();
            socket.read_exact(&mut [0; 4]).await.unwrap();
            sockets.push(socket);
            tokio::time::advance(Duration::from_secs(pause)).await;
        }
        sockets[answering].write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nlate").await.unwrap();
        assert_eq!(reading.await.unwrap().unwrap(), "late");
    }
}
