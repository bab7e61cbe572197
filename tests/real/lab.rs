//! The real programs, and folders to run them in.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::support::*;

pub const TERRAFORM: &str = "terraform-1.15.5";
pub const TOFU: &str = "tofu-1.11.5";
pub const TODAY: &[&str] = &[
    "aws-6.46.0",
    "local-2.9.0",
    "null-3.3.0",
    "random-3.9.0",
    "template-2.2.0",
    "tls-4.3.0",
];

fn installed(path: &str) -> PathBuf {
    assert!(
        std::env::var_os("STATEMIG_OFFLINE").is_some(),
        "these tests start real providers: run them under tools/offline"
    );
    let path = PathBuf::from(std::env::var_os("STATEMIG_REF").unwrap()).join(path);
    path.canonicalize()
        .unwrap_or_else(|_| panic!("{} is missing: .ci/run installs it", path.display()))
}

/// The Python that has moto and boto3. To follow its link would leave its environment.
pub fn python() -> PathBuf {
    installed("py/bin").join("python")
}

pub fn binary(release: &str) -> PathBuf {
    installed(&format!("bin/{release}"))
}

impl Folder {
    /// A folder with an estate's configuration for today's Terraform, and one of its states.
    pub fn estate(name: &str, state: &str) -> Self {
        let folder = Self::with(&testdata(&format!("estates/{name}/{state}")));
        Run::of(
            folder
                .command("cp", "-r")
                .arg(root().join(format!("testdata/estates/{name}/modern/.")))
                .arg("."),
            b"",
        )
        .exits(0);
        folder.mirror(TODAY);
        folder
    }

    /// Lays these releases out in `mirror/`, for both engines.
    pub fn mirror(&self, releases: &[&str]) {
        for (host, release) in ["registry.terraform.io", "registry.opentofu.org"]
            .into_iter()
            .flat_map(|host| releases.iter().map(move |release| (host, release)))
        {
            let (name, version) = release.rsplit_once('-').unwrap();
            let namespace = if name == "docker" {
                "kreuzwerker"
            } else {
                "hashicorp"
            };
            let place = self.path(&format!(
                "mirror/{host}/{namespace}/{name}/{version}/{}",
                platform()
            ));
            std::fs::create_dir_all(&place).unwrap();
            std::os::unix::fs::symlink(
                binary(release),
                place.join(format!("terraform-provider-{name}_v{version}")),
            )
            .unwrap();
        }
    }

    pub fn engine(&self, engine: &str, arguments: &str) -> Run {
        Run::of(&mut self.command(binary(engine), arguments), b"")
    }

    pub fn init(&self, engine: &str) {
        std::fs::create_dir_all(self.path("mirror")).unwrap();
        self.engine(engine, "init -no-color -plugin-dir=mirror")
            .exits(0);
    }

    /// Plans with no refresh, into `plan.json`. Returns `ACTIONS ADDRESS` for all but the no-ops.
    pub fn changes(&self, engine: &str, flags: &str) -> Vec<String> {
        self.init(engine);
        self.engine(
            engine,
            &format!("plan -no-color -refresh=false -out=plan {flags}"),
        )
        .exits(0);
        self.planned_changes(engine)
    }

    /// The same, for the file `plan` that is there already.
    pub fn planned_changes(&self, engine: &str) -> Vec<String> {
        let shown = self.engine(engine, "show -json plan").exits(0);
        self.write("plan.json", &shown.out);
        let plan = shown.json();
        let resources = plan["resource_changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| {
                (
                    entry["address"].as_str().unwrap().to_owned(),
                    &entry["change"],
                )
            });
        let outputs = plan["output_changes"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, change)| (format!("output.{name}"), change));
        let line = |(address, change): (String, &Json)| {
            let actions: Vec<_> = change["actions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|action| action.as_str().unwrap())
                .collect();
            (actions != ["no-op"]).then(|| format!("{} {address}", actions.join("+")))
        };
        resources.chain(outputs).filter_map(line).collect()
    }
}

/// A program that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    pub fn succeeds(mut self) -> bool {
        self.0.wait().unwrap().success()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An empty mock of AWS on loopback.
pub struct Moto {
    pub url: String,
    _server: Running,
}

impl Moto {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let server = Running::start(Command::new(installed("py/bin/moto_server")).args([
            "-H",
            "127.0.0.1",
            "-p",
            &port.to_string(),
        ]));
        eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self {
            url: format!("http://127.0.0.1:{port}"),
            _server: server,
        }
    }
}
