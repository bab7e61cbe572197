//! Starts a provider, with no credentials within its reach, and makes sure that it stops.

#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(windows, path = "process/windows.rs")]
mod group;

use std::io::{self, BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempDir;

use self::group::ProcessGroup;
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

/// The most bytes that are read of a provider's first line.
const LONGEST_HANDSHAKE: u64 = 4096;

/// A running provider. Dropping this stops it.
pub(super) struct Process {
    pub protocol: u8,
    /// Where it listens, as a URI.
    pub endpoint: String,
    _stop: Cleanup,
}

/// A provider that has been started, and has not said where it listens yet.
struct Launched {
    output: ChildStdout,
    stop: Cleanup,
}

/// `binary` is given an empty private folder, which is the provider's home until it stops.
pub(super) fn start(
    binary: impl FnOnce(&Path) -> io::Result<PathBuf>,
    timeout: Duration,
) -> Result<Process, String> {
    let launched = uninterrupted(|| launch(binary)).map_err(did_not_start)?;
    let line = first_line(launched.output, timeout)?;
    let handshake = Handshake::parse(&line).ok_or(
        "it does not speak plugin protocol 5 or 6, as releases for Terraform 0.12 and later do",
    )?;
    Ok(Process {
        protocol: handshake.protocol,
        endpoint: handshake.endpoint,
        _stop: launched.stop,
    })
}

fn did_not_start(cause: io::Error) -> String {
    format!("it did not start: {cause}")
}

fn launch(binary: impl FnOnce(&Path) -> io::Result<PathBuf>) -> io::Result<Launched> {
    // A program that starts while another is being unpacked would hold that one open for writing.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

    let home = private_folder()?;
    let binary = binary(home.path())?;
    let mut group = ProcessGroup::spawn(command(&binary, home.path()), home.path())?;
    let output = group.provider.stdout.take();
    let stop = Cleanup::new(move || {
        group.kill();
        drop(home);
        Ok(())
    });
    let output = output.ok_or(io::ErrorKind::BrokenPipe)?;
    Ok(Launched { output, stop })
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("statemig").tempdir()
}

fn command(binary: &Path, home: &Path) -> Command {
    let mut command = Command::new(binary);
    command.env_clear().envs(ENVIRONMENT).current_dir(home);
    for name in ["HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"] {
        command.env(name, home);
    }
    for name in ["PATH", "SYSTEMROOT"] {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    // Its log quotes the values that it is given.
    command.stderr(Stdio::null());
    command
}

/// Waits for the first line of a provider's output, and discards the rest as it comes.
fn first_line(output: ChildStdout, timeout: Duration) -> Result<String, String> {
    let (sender, receiver) = mpsc::channel();
    let read = move || -> io::Result<()> {
        let mut output = BufReader::new(output);
        let mut line = String::new();
        let mut start = output.by_ref().take(LONGEST_HANDSHAKE);
        start.read_line(&mut line)?;
        let _ = sender.send(line);
        // A provider whose output is closed dies at its next write.
        io::copy(&mut output, &mut io::sink())?;
        Ok(())
    };
    std::thread::Builder::new()
        .spawn(read)
        .map_err(did_not_start)?;
    match receiver.recv_timeout(timeout) {
        Ok(line) if !line.trim().is_empty() => Ok(line),
        Ok(_) | Err(RecvTimeoutError::Disconnected) => Err("it crashed as it started".into()),
        Err(RecvTimeoutError::Timeout) => Err(format!(
            "it hung: no greeting within {}",
            humantime::format_duration(timeout)
        )),
    }
}

/// What a provider's first line says: `1|PROTOCOL|NETWORK|ADDRESS|grpc`.
struct Handshake {
    protocol: u8,
    endpoint: String,
}

impl Handshake {
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.trim().split('|').collect();
        let ["1", protocol, network, address, "grpc", ..] = fields[..] else {
            return None;
        };
        let protocol = match protocol {
            "5" => 5,
            "6" => 6,
            _ => return None,
        };
        let endpoint = match network {
            "unix" => format!("unix://{address}"),
            "tcp" if is_loopback(address) => format!("http://{address}"),
            _ => return None,
        };
        Some(Self { protocol, endpoint })
    }
}

fn is_loopback(address: &str) -> bool {
    match address.parse::<SocketAddr>() {
        Ok(address) => address.ip().is_loopback(),
        Err(_) => false,
    }
}
