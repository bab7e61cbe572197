//! Ties a provider to our own life, on Unix.
//!
//! A provider can be a script around the real program, so it gets a process group, and the whole
//! group is killed. When we are killed ourselves, a watchdog in that group does it. Linux's signal
//! on a parent's death would not do: it reaches only the script, and comes when a thread ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Waits for its input to end, which it does when our process does. `$1` is the provider's home.
const WATCHDOG: &str = r#"read -r line; command -p rm -rf -- "$1"; kill -s KILL 0"#;

pub(super) struct ProcessGroup {
    pub provider: Child,
    /// It leads the group. A system with no shell has none, and the provider leads.
    watchdog: Option<Child>,
}

impl ProcessGroup {
    pub fn spawn(mut provider: Command, home: &Path) -> io::Result<Self> {
        // The watchdog comes first, so that the provider is never without one.
        let mut watchdog = spawn_watchdog(home).ok();
        match &watchdog {
            Some(watchdog) => provider.process_group(watchdog.id().cast_signed()),
            None => provider.process_group(0),
        };
        match provider.spawn() {
            Ok(provider) => Ok(Self { provider, watchdog }),
            Err(error) => {
                if let Some(watchdog) = &mut watchdog {
                    kill(watchdog);
                }
                Err(error)
            }
        }
    }

    pub fn kill(mut self) {
        let leader = self.watchdog.as_ref().unwrap_or(&self.provider);
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        kill(&mut self.provider);
        if let Some(watchdog) = &mut self.watchdog {
            kill(watchdog);
        }
    }
}

fn spawn_watchdog(home: &Path) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", WATCHDOG, "statemig-watchdog"])
        .arg(home)
        .env_clear()
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

fn kill(process: &mut Child) {
    let _ = process.kill();
    let _ = process.wait();
}
