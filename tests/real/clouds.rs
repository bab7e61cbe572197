//! What today's google, azurerm and kubernetes providers plan for states of our own making.
//!
//! Each `main.tf` under `testdata/clouds` says what is wrong with the objects of its state.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::lab::*;
use crate::support::*;

/// A working folder with a case's state and configuration, and the lock file that names the release.
fn working_folder(case: &str, release: &str) -> Folder {
    let folder = Folder::new();
    folder.write("main.tf", testdata(&format!("{case}/main.tf")));
    folder.mirror(&[release]);
    folder.init(TERRAFORM);
    folder.write(
        "terraform.tfstate",
        testdata(&format!("{case}/terraform.tfstate")),
    );
    folder
}

/// Upgrades the state, and checks that this calls for no edit and plans no change.
fn assert_plans_clean(folder: &Folder, flags: &str) {
    folder
        .statemig("upgrade terraform.tfstate --patch edits.patch")
        .exits(0);
    let patch = String::from_utf8(folder.read("edits.patch")).unwrap();
    let edits: Vec<_> = patch
        .lines()
        .filter(|line| line.starts_with("+ ") || line.starts_with("- "))
        .collect();
    assert_eq!(edits, [""; 0]);
    assert_eq!(folder.changes(TERRAFORM, flags), [""; 0]);
}

/// Serves the token without which azurerm does not configure itself, and returns its URL.
fn serve_azure_token() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/token", listener.local_addr().unwrap());
    let claims = BASE64_URL_SAFE_NO_PAD
        .encode(json!({"oid": "test", "tid": "test", "appid": "test"}).to_string());
    let body = json!({"access_token": format!("e30.{claims}.test"), "token_type": "Bearer", "expires_in": "86400"}).to_string();
    let response = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(&stream).lines().map_while(Result::ok);
            request.find(String::is_empty);
            let _ = stream.write_all(response.as_bytes());
        }
    });
    url
}

#[test]
fn google_plans_no_change() {
    assert_plans_clean(&working_folder("clouds/google", "google-7.33.0"), "");
}

#[test]
fn azurerm_plans_no_change() {
    let flags = format!("-var token_url={}", serve_azure_token());
    assert_plans_clean(&working_folder("clouds/azurerm", "azurerm-4.74.0"), &flags);
}

#[test]
fn kubernetes_plans_no_change() {
    assert_plans_clean(&working_folder("clouds/kubernetes", "kubernetes-3.1.0"), "");
}
