//! What today's google, azurerm and kubernetes providers plan for states of our own making.
//!
//! Each `main.tf` under `testdata/clouds` says what is wrong with the objects of its state.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::lab::*;
use crate::support::*;

/// Upgrades a provider's state, and checks that this calls for no edit and plans no change.
fn assert_plans_clean(provider: &str, version: &str) {
    let folder = Folder::new();
    folder.write("main.tf", testdata(&format!("clouds/{provider}/main.tf")));
    folder.mirror(&[&format!("{provider}-{version}")]);
    // The lock file tells statemig the release.
    folder.init(TERRAFORM);
    folder.write(
        "terraform.tfstate",
        testdata(&format!("clouds/{provider}/terraform.tfstate")),
    );

    folder
        .statemig("upgrade terraform.tfstate --patch edits.patch")
        .exits(0);
    assert_eq!(String::from_utf8(folder.read("edits.patch")).unwrap(), "");

    let stand_in = serve_stand_in();
    let mut plan = folder.command(binary(TERRAFORM), "plan -no-color -refresh=false -out=plan");
    plan.env("HTTPS_PROXY", &stand_in);
    plan.env("TF_VAR_token_url", format!("{stand_in}/token"));
    Run::of(&mut plan, b"").exits(0);
    assert_eq!(folder.planned_changes(TERRAFORM), [""; 0]);
}

/// Serves the token without which azurerm does not configure itself, and returns its own URL. As a
/// proxy it refuses everything, since google asks whose token it has and retries a dead network for minutes.
fn serve_stand_in() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let claims = json!({"oid": "test", "tid": "test", "appid": "test"});
    let token = format!(
        "e30.{}.test",
        BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())
    );
    let body =
        json!({"access_token": token, "token_type": "Bearer", "expires_in": "86400"}).to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = if head.starts_with("GET /token") {
                ("200 OK", &*body)
            } else {
                ("403 Forbidden", "")
            };
            let length = body.len();
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
            );
        }
    });
    url
}

#[test]
fn google_plans_no_change() {
    assert_plans_clean("google", "7.33.0");
}

#[test]
fn azurerm_plans_no_change() {
    assert_plans_clean("azurerm", "4.74.0");
}

#[test]
fn kubernetes_plans_no_change() {
    assert_plans_clean("kubernetes", "3.1.0");
}
