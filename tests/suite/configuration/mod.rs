//! Reading a configuration, and the patch for it.

mod agreement;
mod bad_input;
mod edits;
mod evidence;
mod flags;
mod layout;
mod pins;
mod refusals;
mod secrets;
mod splits;
mod types;

use crate::support::*;

/// A lock file for today's releases.
pub const LOCK: &str = r#"
provider "registry.terraform.io/hashicorp/aws" { version = "6.46.0" }
provider "registry.terraform.io/hashicorp/azurerm" { version = "4.74.0" }
provider "registry.terraform.io/hashicorp/azuread" { version = "3.8.0" }
provider "registry.terraform.io/hashicorp/google" { version = "7.33.0" }
provider "registry.terraform.io/hashicorp/helm" { version = "3.1.2" }
provider "registry.terraform.io/hashicorp/kubernetes" { version = "3.1.0" }
provider "registry.terraform.io/hashicorp/local" { version = "2.9.0" }
provider "registry.terraform.io/hashicorp/null" { version = "3.3.0" }
provider "registry.terraform.io/kreuzwerker/docker" { version = "4.2.0" }
"#;

const UPGRADE: &str = "upgrade terraform.tfstate --format json";

/// A root module with this state and `main.tf`, locked to today's releases.
fn root_with(resources: Json, main: &str) -> Folder {
    let folder = Folder::with(&legacy(resources));
    folder.write("main.tf", main.trim_start_matches('\n'));
    folder.write(".terraform.lock.hcl", LOCK);
    folder
}

/// A network that is replaced unless `auto_create_subnetworks` is pinned.
fn network(auto_create: &str) -> Json {
    entry(
        0,
        json!({"id": "n", "name": "n", "project": "p", "auto_create_subnetworks": auto_create}),
    )
}

fn eip() -> Json {
    entry(
        0,
        json!({"id": "eipalloc-1", "vpc": "true", "domain": "vpc"}),
    )
}

/// The JSON report of a run.
struct Outcome(Json);

impl Outcome {
    fn findings(&self, code: &str) -> Vec<&Json> {
        let files = self.0["files"].as_array().unwrap();
        let all = files
            .iter()
            .flat_map(|file| file["findings"].as_array().unwrap());
        all.filter(|finding| finding["code"] == code).collect()
    }

    /// `FILE:LINE ADDRESS ATTRIBUTE` of each finding with this code.
    fn places(&self, code: &str) -> Vec<String> {
        let place = |finding: &Json| {
            let [file, address, attribute] =
                ["file", "address", "attribute"].map(|name| finding[name].as_str().unwrap_or("-"));
            format!("{file}:{} {address} {attribute}", finding["line"])
                .trim()
                .to_owned()
        };
        self.findings(code).into_iter().map(place).collect()
    }

    #[track_caller]
    fn says(&self, code: &str, words: &str) {
        let findings = self.findings(code);
        let says = |finding: &&Json| finding["message"].as_str().unwrap().contains(words);
        assert!(
            findings.iter().any(says),
            "no {code} with {words:?} in {:#}",
            self.0["files"][0]["findings"]
        );
    }
}

impl Folder {
    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn report(&self, arguments: &str) -> Outcome {
        Outcome(self.statemig(arguments).exits(0).json())
    }

    /// Upgrades with `--patch`, applies it, and checks that a second run has nothing left to do.
    #[track_caller]
    fn patch(&self, arguments: &str) -> Outcome {
        let outcome = self.report(&format!("{arguments} --patch edits.patch"));
        self.apply(&self.text("edits.patch"));
        let second = self.statemig(&format!("{arguments} --check --patch second.patch"));
        assert_eq!(self.text("second.patch"), "");
        second.exits(0);
        outcome
    }

    /// Applies a unified diff, with no tolerance for a line that is not where it says.
    fn apply(&self, diff: &str) {
        let diff = diff.replace("\n\\ No newline at end of file\n", "\0\n");
        for of_file in format!("\n{diff}").split("\n--- ").skip(1) {
            let of_file = format!("{}\n", of_file.trim_suffix('\n'));
            let mut lines = of_file.split_inclusive('\n').skip(1);
            let name = lines
                .next()
                .unwrap()
                .strip_prefix("+++ b/")
                .unwrap()
                .trim_end();
            let old = std::fs::read_to_string(self.path(name)).unwrap_or_default();
            let old: Vec<_> = old.split_inclusive('\n').collect();
            let mut new = String::new();
            let mut at = 0;
            for line in lines {
                let (sign, text) = line.split_at(1);
                let text = text.replace("\0\n", "");
                if sign == "@" {
                    let first: usize = text[3..].split(',').next().unwrap().parse().unwrap();
                    new.extend(old[at..first.saturating_sub(1)].iter().copied());
                    at = first.saturating_sub(1);
                    continue;
                }
                if sign != "+" {
                    assert_eq!(old[at], text, "{name}, line {}", at + 1);
                    at += 1;
                }
                if sign != "-" {
                    new.push_str(&text);
                }
            }
            self.write(name, new + &old[at..].concat());
        }
    }

    fn resource(&self, address: &str) -> (Json, Json) {
        let state: Json = serde_json::from_slice(&self.state()).unwrap();
        let all = objects(&state);
        let found = all.iter().find(|(other, ..)| other == address);
        let (_, resource, instance) = found.unwrap_or_else(|| panic!("no {address} in {state:#}"));
        ((*resource).clone(), instance["attributes"].clone())
    }

    fn attribute(&self, address: &str, name: &str) -> Json {
        self.resource(address).1[name].clone()
    }

    /// The provider configuration of a resource, with no host.
    fn provider(&self, address: &str) -> String {
        let (resource, _) = self.resource(address);
        resource["provider"]
            .as_str()
            .unwrap()
            .replace("registry.terraform.io/", "")
    }
}

/// Checks that the patch turns one `main.tf` into the other.
#[track_caller]
fn assert_patched(resources: Json, before: &str, after: &str) -> Outcome {
    let folder = root_with(resources, before);
    let outcome = folder.patch(UPGRADE);
    assert_eq!(folder.text("main.tf"), after.trim_start_matches('\n'));
    outcome
}
