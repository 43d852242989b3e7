//! A relay on loopback that makes a server as far away as a cloud's.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Gives a URL that reaches the `https` one `server`, with `round_trip` added.
pub(crate) fn distant(server: &str, round_trip: Duration) -> String {
    let target = server.trim_start_matches("https://").to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&target).unwrap();
            relay(near.try_clone().unwrap(), far.try_clone().unwrap(), round_trip / 2);
            relay(far, near, round_trip / 2);
        }
    });
    url
}

/// Reading goes on while earlier bytes wait, so the delay does not limit the rate.
fn relay(mut from: TcpStream, mut to: TcpStream, delay: Duration) {
    to.set_nodelay(true).unwrap();
    let (sender, under_way) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 256 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            _ = sender.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in under_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            _ = to.write_all(&bytes);
        }
        _ = to.shutdown(Shutdown::Write);
    });
}
