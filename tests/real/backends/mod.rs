//! Each remote backend against its emulator and real Terraform. The tests are in the Python files
//! here, since a fault is easiest to stage in the server's own process.

use std::process::Command;

use crate::lab::*;
use crate::support::*;

/// Runs one file of tests. The emulators have fixed ports and host names, so each file gets a
/// network and a hosts file of its own. `STATEMIG_TESTS` can name the tests to run.
fn run(module: &str) {
    let mut command = Command::new("unshare");
    command
        .args(["--net", "--mount", "sh", "-c"])
        .args(["ip link set lo up && exec \"$@\"", "sh"])
        .arg(python())
        .args(["-B", "-m", "unittest", "-v", module])
        .current_dir(root().join("tests/real/backends"))
        .env("STATEMIG", BINARY)
        .env("STATEMIG_OWN_MOUNTS", "1");
    if let Some(pattern) = std::env::var_os("STATEMIG_TESTS") {
        command.arg("-k").arg(pattern);
    }
    println!("{}", Run::of(&mut command, b"").exits(0).err);
}

#[test]
fn azurerm() {
    run("test_azurerm");
}

#[test]
fn consul() {
    run("test_consul");
}

#[test]
fn gcs() {
    run("test_gcs");
}

#[test]
fn http() {
    run("test_http");
}

#[test]
fn s3() {
    run("test_s3");
}
