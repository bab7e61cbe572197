//! Starts a provider, with no credentials within its reach, and makes sure that it stops.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use crate::interrupt::{Cleanup, uninterrupted};

/// The whole environment, but for paths. A provider that is never configured has no use for the
/// network, so any request goes to a closed port on loopback.
const ENVIRONMENT: [(&str, &str); 10] = [
    (
        "TF_PLUGIN_MAGIC_COOKIE",
        "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    ),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
    ("ARM_PROVIDER_ENHANCED_VALIDATION", "false"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("CHECKPOINT_DISABLE", "1"),
    ("HTTP_PROXY", "http://127.0.0.1:9"),
    ("HTTPS_PROXY", "http://127.0.0.1:9"),
    ("TF_LOG_SDK", "off"),
    ("TF_LOG_SDK_FRAMEWORK", "off"),
    ("TF_LOG_SDK_PROTO", "off"),
];

pub(super) struct Process {
    pub protocol: u8,
    /// Where it listens, as a URI.
    pub endpoint: String,
    _stop: Cleanup,
}

/// `binary` is given an empty private folder, which is the provider's home until it stops.
pub(super) fn start(
    binary: impl FnOnce(&Path) -> io::Result<PathBuf>,
    timeout: Duration,
) -> Result<Process, String> {
    let launch = || {
        // A program that starts while another is being unpacked would hold that one open for writing.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let home = builder.prefix("statemig").tempdir()?;
        let mut child = command(&binary(home.path())?, home.path()).spawn()?;
        let output = child.stdout.take();
        let stop = Cleanup::new(move || {
            kill(&mut child);
            drop(home);
            Ok(())
        });
        io::Result::Ok((output, stop))
    };
    let (output, stop) =
        uninterrupted(launch).map_err(|error| format!("it did not start: {error}"))?;

    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut output, mut line) = (BufReader::new(output?), String::new());
        output.by_ref().take(4096).read_line(&mut line).ok()?;
        sender.send(line).ok()?;
        // A provider whose output is closed dies at its next write.
        io::copy(&mut output, &mut io::sink()).ok()
    });
    let greeting = match receiver.recv_timeout(timeout) {
        Err(mpsc::RecvTimeoutError::Timeout) => {
            return Err(format!(
                "it hung: no greeting within {}",
                humantime::format_duration(timeout)
            ));
        }
        greeting => greeting.unwrap_or_default(),
    };
    let is_loopback = |address: &str| {
        address
            .parse::<std::net::SocketAddr>()
            .is_ok_and(|address| address.ip().is_loopback())
    };
    let (protocol, endpoint) = match greeting.trim().split('|').collect::<Vec<_>>()[..] {
        ["1", protocol @ ("5" | "6"), "unix", path, "grpc", ..] => {
            (protocol, format!("unix://{path}"))
        }
        ["1", protocol @ ("5" | "6"), "tcp", address, "grpc", ..] if is_loopback(address) => {
            (protocol, format!("http://{address}"))
        }
        [""] => return Err("it crashed as it started".into()),
        _ => return Err(
            "it does not speak plugin protocol 5 or 6, as releases for Terraform 0.12 and later do"
                .into(),
        ),
    };
    Ok(Process {
        protocol: if protocol == "5" { 5 } else { 6 },
        endpoint,
        _stop: stop,
    })
}

fn command(binary: &Path, home: &Path) -> Command {
    let mut command = Command::new(binary);
    command.env_clear().envs(ENVIRONMENT).current_dir(home);
    command.envs(["HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"].map(|name| (name, home)));
    command.envs(
        ["PATH", "SYSTEMROOT"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?))),
    );
    // Its log quotes the values that it is given.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Its whole process group, since a provider can be a script around the real program.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
    let _ = child.wait();
}
