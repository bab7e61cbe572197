//! What both test programs use: small states, the library, and the real binary in a scratch folder.
#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use serde_json::{Value as Json, json};
use statemig::{Code, Finding, Fix, Forget, Options, ProviderSource, Rename, Report};

pub const BINARY: &str = env!("CARGO_BIN_EXE_statemig");
pub const WEBSTACK: &str = "estates/aws-webstack/terraform.tfstate";
pub const BOOTSTRAP: &str = "estates/util-bootstrap/terraform.tfstate";
pub const BOOTSTRAP_RENAMES: &str = "--rename module.3scale=module.threescale --rename random_string.2fa_seed=random_string.mfa_seed";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn testdata(name: &str) -> Vec<u8> {
    fs::read(root().join("testdata").join(name)).unwrap()
}

/// A resource entry of formats 1 to 3.
pub fn entry(version: u64, attributes: Json) -> Json {
    json!({"primary": {"id": attributes["id"], "attributes": attributes, "meta": {"schema_version": version.to_string()}}})
}

/// A format 3 state. A key such as `a/b/null_resource.x` lies in the module `a.b`.
pub fn legacy(resources: Json) -> Vec<u8> {
    let mut modules = std::collections::BTreeMap::<Vec<&str>, serde_json::Map<_, _>>::new();
    for (key, resource) in resources.as_object().unwrap() {
        let mut path: Vec<_> = std::iter::once("root").chain(key.split('/')).collect();
        let key = path.pop().unwrap();
        modules
            .entry(path)
            .or_default()
            .insert(key.to_owned(), resource.clone());
    }
    let modules: Vec<_> = modules
        .iter()
        .map(|(path, resources)| json!({"path": path, "resources": resources}))
        .collect();
    let state = json!({"version": 3, "terraform_version": "0.11.14", "serial": 7, "lineage": "6f1d1c1e-0000-4000-8000-000000000001", "modules": modules});
    serde_json::to_vec_pretty(&state).unwrap()
}

/// The options that these flags give.
pub fn options(flags: &str) -> Options {
    let (mut options, mut words) = (Options::default(), flags.split_whitespace());
    while let Some(flag) = words.next() {
        match (flag, words.next().unwrap()) {
            ("--rename", value) => options.renames.push(value.parse().unwrap()),
            ("--forget", value) => options.forget.push(value.parse().unwrap()),
            ("--provider", value) => options.providers.push(value.parse().unwrap()),
            ("--to", "3") => options.to = statemig::Format::Three,
            other => panic!("{other:?}"),
        }
    }
    options
}

/// The result of the library's upgrade.
pub struct Upgraded {
    /// Empty if there is no new state.
    pub bytes: Vec<u8>,
    pub state: Json,
    pub report: Report,
}

pub fn upgrade(input: &[u8], flags: &str) -> Upgraded {
    upgrade_with(input, &options(flags))
}

pub fn upgrade_with(input: &[u8], options: &Options) -> Upgraded {
    let result = statemig::upgrade(input, options).unwrap();
    let bytes = result.state.map_or_default(|state| state.to_vec());
    Upgraded {
        state: if bytes.is_empty() {
            Json::Null
        } else {
            serde_json::from_slice(&bytes).unwrap()
        },
        bytes,
        report: result.report,
    }
}

/// Each object of a format 4 state, with its address. That of a deposed one ends in `!`.
pub fn objects(state: &Json) -> Vec<(String, &Json, &Json)> {
    let mut found = Vec::new();
    for resource in state["resources"].as_array().expect("a format 4 state") {
        let module = resource["module"]
            .as_str()
            .map_or_default(|module| format!("{module}."));
        let mode = if resource["mode"] == "data" {
            "data."
        } else {
            ""
        };
        for instance in resource["instances"].as_array().unwrap() {
            let key = instance
                .get("index_key")
                .map_or_default(|key| format!("[{key}]"));
            let deposed = if instance.get("deposed").is_some() {
                "!"
            } else {
                ""
            };
            let [kind, name] = ["type", "name"].map(|field| resource[field].as_str().unwrap());
            found.push((
                format!("{module}{mode}{kind}.{name}{key}{deposed}"),
                resource,
                instance,
            ));
        }
    }
    found
}

impl Upgraded {
    pub fn addresses(&self) -> Vec<String> {
        objects(&self.state)
            .into_iter()
            .map(|(address, ..)| address)
            .collect()
    }

    fn object(&self, address: &str) -> (&Json, &Json) {
        assert!(
            !self.state.is_null(),
            "no new state: {:#?}",
            self.report.findings
        );
        let found = objects(&self.state)
            .into_iter()
            .find(|(other, ..)| other == address);
        found
            .map(|(_, resource, instance)| (resource, instance))
            .unwrap_or_else(|| panic!("no {address} in {:?}", self.addresses()))
    }

    pub fn instance(&self, address: &str) -> &Json {
        self.object(address).1
    }

    pub fn attributes(&self, address: &str) -> &Json {
        self.instance(address)
            .get("attributes")
            .unwrap_or_else(|| panic!("{address} is flat: {:#?}", self.report.findings))
    }

    pub fn provider(&self, address: &str) -> &str {
        self.object(address).0["provider"].as_str().unwrap()
    }

    pub fn findings(&self, code: Code) -> Vec<&Finding> {
        self.report
            .findings
            .iter()
            .filter(|finding| finding.code == code)
            .collect()
    }

    /// `ADDRESS ATTRIBUTE` of each finding with this code.
    pub fn places(&self, code: Code) -> Vec<String> {
        self.findings(code)
            .iter()
            .map(|finding| {
                format!("{} {}", finding.address, finding.attribute)
                    .trim()
                    .to_owned()
            })
            .collect()
    }

    /// The options that the errors suggest.
    pub fn suggested(&self) -> Options {
        let mut options = Options::default();
        let errors = self
            .report
            .findings
            .iter()
            .filter(|finding| finding.severity == statemig::Severity::Error);
        for fix in errors.flat_map(|finding| &finding.fixes) {
            match fix {
                Fix::Rename { old, new } => options
                    .renames
                    .push(Rename::new(old.clone(), new.clone()).unwrap()),
                Fix::Forget(target) => options.forget.push(Forget::new(target.clone()).unwrap()),
                Fix::ProviderSource { name, source } => {
                    options
                        .providers
                        .push(ProviderSource::new(name, source.parse().unwrap()));
                }
                _ => {}
            }
        }
        options
    }
}

/// A scratch folder to run programs in.
pub struct Folder(tempfile::TempDir);

/// A finished run.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code().unwrap_or(-1),
            out,
            err,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.out, self.err);
        self
    }

    /// Asserts that standard output or error has these words, however the lines are wrapped.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let all = format!("{} {}", self.out, self.err)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            all.contains(words),
            "no {words:?} in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with these bytes as `terraform.tfstate`.
    pub fn with(state: &[u8]) -> Self {
        let folder = Self::new();
        folder.write("terraform.tfstate", state);
        folder
    }

    /// A copy of the README's example: a state and its configuration.
    pub fn example() -> Self {
        let folder = Self::with(&testdata("example/terraform.tfstate"));
        folder.write("main.tf", testdata("example/main.tf"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn state(&self) -> Vec<u8> {
        self.read("terraform.tfstate")
    }

    /// Every file, at any depth, in order.
    pub fn files(&self) -> Vec<String> {
        let files = walkdir::WalkDir::new(self.0.path())
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|entry| !entry.file_type().is_dir());
        files
            .map(|entry| {
                entry
                    .path()
                    .strip_prefix(self.0.path())
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .replace('\\', "/")
            })
            .collect()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn statemig(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(BINARY, arguments), b"")
    }

    /// Runs a script, with our binary on the `PATH`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        let path = format!(
            "{0}:{1}:{2}",
            self.path("bin").display(),
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        Run::of(
            self.command("bash", "-euo pipefail -c")
                .arg(script)
                .env("PATH", path),
            b"",
        )
    }

    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        // A file that this process had open for writing, while another test started a program, could not be run.
        self.write(name, "");
        Run::of(
            self.command("sh", "-c")
                .arg("cat >\"$0\" && chmod +x \"$0\"")
                .arg(self.path(name).with_extension("new")),
            format!("#!/bin/sh\n{body}\n").as_bytes(),
        )
        .exits(0);
        fs::rename(self.path(name).with_extension("new"), self.path(name)).unwrap();
    }
}

/// Waits for something that another process does.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it did not happen within a minute");
}

/// The fenced blocks of one language in a page of the manual.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

/// This platform, as Terraform's plugin folders name it.
pub fn platform() -> String {
    format!(
        "{}_{}",
        std::env::consts::OS.replace("macos", "darwin"),
        std::env::consts::ARCH
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64")
    )
}
