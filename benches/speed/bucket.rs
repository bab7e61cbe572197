//! Just enough of S3 for a dry run, on loopback, with a delay before each answer.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use crate::inputs::ESTATE;

const LATENCY: Duration = Duration::from_millis(20);

/// Serves a bucket of estates until the process ends. Returns the arguments of a dry run of it.
pub fn dry_run_of(states: usize) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("endpoint=http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            std::thread::spawn(move || serve(&connection, states));
        }
    });
    let settings = [
        &*endpoint,
        "force_path_style=true",
        "region=us-east-1",
        "access_key=test",
        "secret_key=test",
    ];
    format!(
        "upgrade s3://bucket/estates/ --dry-run --backend-config {}",
        settings.join(" --backend-config ")
    )
}

fn serve(mut connection: &TcpStream, states: usize) -> Option<()> {
    connection.set_nodelay(true).ok()?;
    let mut lines = BufReader::new(connection).lines();
    loop {
        let request = lines.next()?.ok()?;
        while !lines.next()?.ok()?.is_empty() {}
        std::thread::sleep(LATENCY);
        let body = match request.contains("list-type=2") {
            true if request.contains("prefix=estates") => listing(states),
            true => listing(0),
            false => ESTATE.to_owned(),
        };
        let answer = format!(
            "HTTP/1.1 200 OK\r\nETag: \"1\"\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        connection.write_all(answer.as_bytes()).ok()?;
    }
}

fn listing(states: usize) -> String {
    let entry = |at| {
        format!(
            "<Contents><Key>estates/{at}.tfstate</Key><Size>{}</Size></Contents>",
            ESTATE.len()
        )
    };
    let entries: String = (0..states).map(entry).collect();
    format!("<ListBucketResult><IsTruncated>false</IsTruncated>{entries}</ListBucketResult>")
}
