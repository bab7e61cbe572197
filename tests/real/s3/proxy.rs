//! A proxy before the mock of AWS, which keeps a request waiting or denies it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use crate::support::eventually;

const DENIAL: &[u8] = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// What becomes of a request that holds the words.
#[derive(Clone, Copy, PartialEq)]
enum Gate {
    Denies,
    WillHold,
    Holds,
    Open,
    /// The test is over, and the request never arrives.
    Closed,
}

#[derive(Clone)]
struct Rule {
    words: &'static str,
    gate: Arc<Mutex<Gate>>,
}

pub struct Proxy {
    pub url: String,
    rule: Rule,
}

impl Proxy {
    /// Keeps the first request with these words waiting, until [`release`](Self::release).
    pub fn holding(upstream: &str, words: &'static str) -> Self {
        Self::start(upstream, words, Gate::WillHold)
    }

    /// Answers each request with these words with 403.
    pub fn denying(upstream: &str, words: &'static str) -> Self {
        Self::start(upstream, words, Gate::Denies)
    }

    pub fn wait_for_request(&self) {
        eventually(|| *self.rule.gate() == Gate::Holds);
    }

    pub fn release(&self) {
        *self.rule.gate() = Gate::Open;
    }

    fn start(upstream: &str, words: &'static str, gate: Gate) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let rule = Rule {
            words,
            gate: Arc::new(Mutex::new(gate)),
        };
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            rule: rule.clone(),
        };
        let upstream = upstream.replace("http://", "");
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(&upstream).unwrap();
                let rule = rule.clone();
                thread::spawn(move || rule.relay(client, server));
            }
        });
        proxy
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        *self.rule.gate() = Gate::Closed;
    }
}

impl Rule {
    fn gate(&self) -> MutexGuard<'_, Gate> {
        self.gate.lock().unwrap()
    }

    fn relay(&self, mut client: TcpStream, mut server: TcpStream) -> io::Result<()> {
        let mut answers = server.try_clone()?;
        let mut back = client.try_clone()?;
        thread::spawn(move || {
            io::copy(&mut answers, &mut back)?;
            back.shutdown(Shutdown::Both)
        });
        let mut buffer = [0; 65536];
        while let length @ 1.. = client.read(&mut buffer)? {
            let piece = &buffer[..length];
            if String::from_utf8_lossy(piece).contains(self.words) {
                match self.pass_gate() {
                    Gate::Denies => return client.write_all(DENIAL),
                    Gate::Closed => break,
                    Gate::WillHold | Gate::Holds | Gate::Open => {}
                }
            }
            server.write_all(piece)?;
        }
        Ok(())
    }

    /// The state of the gate, after the wait of the one request that it holds.
    fn pass_gate(&self) -> Gate {
        let mut gate = self.gate();
        if *gate != Gate::WillHold {
            return *gate;
        }
        *gate = Gate::Holds;
        drop(gate);
        while *self.gate() == Gate::Holds {
            thread::sleep(Duration::from_millis(10));
        }
        *self.gate()
    }
}
