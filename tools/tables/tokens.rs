//! A stand-in on loopback for the service that gives an Azure machine its token. azurerm will not
//! configure itself without one, and some of its types will not plan unconfigured.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

/// Its URL. It starts when that is first read.
pub static URL: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback is up");
    let url = format!(
        "http://{}/token",
        listener.local_addr().expect("it is bound")
    );
    let claims = BASE64_URL_SAFE_NO_PAD.encode(r#"{"oid": "zq", "tid": "zq", "appid": "zq"}"#);
    let body = format!(
        r#"{{"access_token": "e30.{claims}.zq", "token_type": "Bearer", "expires_in": "86400"}}"#
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .find(String::is_empty);
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            );
        }
    });
    url
});
