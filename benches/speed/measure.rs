//! Times a command, and takes its peak memory.

use std::assert_matches;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const STATEMIG: &str = env!("CARGO_BIN_EXE_statemig");

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    /// The peak resident size. There is none for a call of the library.
    pub mebibytes: Option<f64>,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let decimals = usize::from(self.milliseconds < 100.0);
        write!(out, "{:.decimals$} ms", self.milliseconds)?;
        match self.mebibytes {
            Some(memory) => write!(out, ", {memory:.0} MiB"),
            None => Ok(()),
        }
    }
}

pub fn milliseconds(run: impl FnOnce()) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64() * 1e3
}

/// The median of at least five times, or of as many as fit in a second.
pub fn median(mut time: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || start.elapsed().as_secs() < 1 {
        times.push(time());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The cost of a call of the library.
pub fn of_call(call: impl Fn()) -> Cost {
    Cost {
        milliseconds: median(|| milliseconds(&call)),
        mebibytes: None,
    }
}

/// A program with its arguments, which have spaces between them.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    pub program: &'j Path,
    pub arguments: &'j str,
    pub folder: &'j Path,
}

impl<'j> Job<'j> {
    pub fn statemig(arguments: &'j str, folder: &'j Path) -> Self {
        Self {
            program: Path::new(STATEMIG),
            arguments,
            folder,
        }
    }

    fn finish(self, mut command: Command) {
        command
            .args(self.arguments.split(' '))
            .current_dir(self.folder);
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
        let code = status.expect("the program starts").code();
        assert_matches!(code, Some(0 | 2), "{command:?} failed");
    }

    pub fn run(self) {
        self.finish(Command::new(self.program));
    }

    pub fn cost(self) -> Cost {
        self.cost_after(|| ())
    }

    /// `prepare` runs before each run, and does not count. Memory comes from a run of its own, under GNU time.
    pub fn cost_after(self, prepare: impl Fn()) -> Cost {
        let time = median(|| {
            prepare();
            milliseconds(|| self.run())
        });
        let record = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new("/usr/bin/time");
        command
            .args(["-q", "-f", "%M", "-o"])
            .arg(record.path())
            .arg(self.program);
        prepare();
        self.finish(command);
        let kibibytes: f64 = std::fs::read_to_string(record)
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        Cost {
            milliseconds: time,
            mebibytes: Some(kibibytes / 1024.0),
        }
    }
}

/// A real program that `tools/install` has installed. They run only with the network cut off.
pub fn real(release: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("STATEMIG_OFFLINE").and(std::env::var_os("STATEMIG_REF"))?;
    Path::new(&folder)
        .join("bin")
        .join(release)
        .canonicalize()
        .ok()
}
