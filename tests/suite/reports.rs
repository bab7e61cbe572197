//! The forms of the report.

mod descriptions;
mod fleets;
mod next_step;

use statemig::Detail;
use statemig::report::{FileReport, ReportFormat};

use crate::support::*;

const FORMS: [&str; 5] = ["text", "diff", "markdown", "json", "plan"];

#[test]
fn each_form_of_the_example() {
    let folder = Folder::with(&testdata("example.tfstate"));
    let report = |flags: &str| {
        folder
            .statemig(&format!(
                "upgrade terraform.tfstate --dry-run --rename aws_instance.web=module.site.aws_instance.web[0] {flags}"
            ))
            .exits(0)
    };
    for form in FORMS {
        let run = report(&format!("--format {form}"));
        insta::assert_snapshot!(
            form,
            if form == "plan" {
                format!("{:#}", run.json())
            } else {
                run.out
            }
        );
    }
    for form in ["text", "diff"] {
        insta::assert_snapshot!(
            format!("{form}_with_values"),
            report(&format!("--format {form} --show-sensitive")).out
        );
    }
}

#[test]
fn colour_is_for_terminals_only() {
    let folder = Folder::with(&testdata("example.tfstate"));
    let coloured = |variables: &[&str]| {
        let mut command = folder.command(BINARY, "upgrade terraform.tfstate --dry-run");
        Run::of(
            command
                .env_remove("NO_COLOR")
                .envs(variables.iter().map(|name| (name, "1"))),
            b"",
        )
        .out
        .contains('\u{1b}')
    };
    assert_eq!(
        [
            coloured(&[]),
            coloured(&["CLICOLOR_FORCE"]),
            coloured(&["CLICOLOR_FORCE", "NO_COLOR"])
        ],
        [false, true, false]
    );
}

#[test]
fn the_plan_form_with_values_holds_the_new_state() {
    let folder = Folder::with(&testdata(BOOTSTRAP));
    let plan = folder
        .statemig(&format!(
            "upgrade terraform.tfstate {BOOTSTRAP_RENAMES} --forget random_pet.node[0] --format plan --show-sensitive"
        ))
        .exits(0)
        .json();
    let state: Json = serde_json::from_slice(&folder.state()).unwrap();
    let change = |address: &str| {
        plan["resource_changes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|change| change["address"] == address)
            .unwrap()
    };
    for (address, _, instance) in objects(&state) {
        assert_eq!(
            change(&address)["change"]["after"],
            instance["attributes"],
            "{address}"
        );
    }
    assert_eq!(
        change("random_string.mfa_seed")["previous_address"],
        "random_string.2fa_seed"
    );
    assert_eq!(
        change("tls_private_key.ssh")["change"]["after_sensitive"]["private_key_pem"],
        true
    );
    assert_eq!(
        change("random_pet.node[0]")["change"]["actions"],
        json!(["forget"])
    );
    let nested = &plan["planned_values"]["root_module"]["child_modules"][0]["child_modules"][0];
    assert!(
        nested["resources"][0]["address"]
            .as_str()
            .unwrap()
            .starts_with(nested["address"].as_str().unwrap())
    );
    assert_eq!(
        plan["output_changes"]["db_password"]["after_sensitive"],
        true
    );
}

fn file_report(path: &str, state: &[u8], detail: Detail) -> FileReport {
    let mut options = options("");
    options.detail = detail;
    FileReport {
        path: path.into(),
        report: upgrade_with(state, &options).report,
        written_to: None,
        backup: None,
    }
}

fn rendered(form: ReportFormat, state: &[u8]) -> String {
    form.render(
        &[file_report("terraform.tfstate", state, form.detail())],
        false,
    )
}

#[test]
fn each_form_gives_the_edits_with_file_and_line() {
    let folder = Folder::example();
    let dry_run = |flags: &str| {
        folder
            .statemig(&format!("upgrade terraform.tfstate --dry-run {flags}"))
            .exits(0)
    };
    for form in ["text", "diff", "markdown"] {
        dry_run(&format!("--format {form} --patch edits.patch"))
            .says("main.tf:6: aws_eip.nat: change `vpc` to `domain`");
        dry_run(&format!("--format {form}"))
            .says("main.tf:6: aws_eip.nat: vpc (warning: argument-changed)");
    }
    dry_run("").says("Next: run the same command without --dry-run or --check, and with --patch");

    let file = &dry_run("--format json --patch edits.patch").json()["files"][0];
    assert_eq!(file["configuration"], ".");
    assert_eq!(file["patched"], true);
    let edit = json!({"file": "main.tf", "line": 6, "block": "aws_eip.nat", "summary": "change `vpc` to `domain`"});
    assert_eq!(file["edits"][0], edit);
}

/// Objects that each go through one of three steps, one of which makes a new id for each.
fn many(count: usize, more: Json) -> Vec<u8> {
    let mut resources = json!({});
    for number in 0..count {
        let mut stored = json!({"id": format!("id-{number}"), "queue_url": format!("https://queue/{number}"), "availability_zone": "eu-west-1a", "policy": "{}", "vpc_id": "vpc-1"});
        for (name, value) in more.as_object().unwrap() {
            stored[name] = value.clone();
        }
        resources[format!(
            "{}.r{number}",
            ["aws_vpc", "aws_subnet", "aws_sqs_queue_policy"][number % 3]
        )] = entry(0, stored);
    }
    legacy(resources)
}

#[test]
fn five_hundred_migrations_fit_on_a_screen() {
    let text = rendered(ReportFormat::Text, &many(500, json!({})));
    assert!(text.lines().count() < 50, "{text}");
    assert_has(
        &text,
        &[
            "and 164 more",
            "163 more objects",
            "500 migrated",
            "--format diff shows every object",
        ],
    );
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Asserts that the text has these parts, and that each first comes after the one before.
#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    assert_has(text, parts);
    let positions: Vec<_> = parts.iter().map(|part| text.find(part)).collect();
    assert!(positions.is_sorted(), "not in the order {parts:?}:\n{text}");
}

const COMMENT_LIMIT: usize = 65_536;

#[test]
fn markdown_cuts_changes_before_warnings_and_says_so() {
    let markdown = rendered(ReportFormat::Markdown, &many(1500, json!({"tags.%": "5"})));
    assert!(markdown.len() < COMMENT_LIMIT);
    for number in 0..1500 {
        assert_has(&markdown, &[&format!(".r{number}: tags")]);
    }
    // Even findings that could never fit are counted.
    let markdown = rendered(ReportFormat::Markdown, &many(9000, json!({"tags.%": "5"})));
    assert!(markdown.len() < COMMENT_LIMIT);
    assert_has(
        &markdown,
        &[
            "**9000 warnings**",
            "**Cut to fit a comment:** changed objects (9000), counter-mismatch (",
        ],
    );
}

#[test]
fn provider_configurations_are_listed_with_their_aliases() {
    let under = |provider: &str, id: &str| json!({"provider": provider, "primary": {"id": id}});
    let state = legacy(json!({
        "aws_vpc.a": under("", "1"),
        "aws_vpc.b": under("provider.aws", "2"),
        "net/aws_vpc.c": under("module.net.provider.aws.west", "3"),
    }));
    let lines = [
        "module.net.provider.aws.west (hashicorp/aws, alias west): 1 object",
        " provider.aws (hashicorp/aws): 2 objects",
    ];
    for form in [
        ReportFormat::Text,
        ReportFormat::Diff,
        ReportFormat::Markdown,
    ] {
        assert_has(&rendered(form, &state), &lines);
    }
    let json: Json = serde_json::from_str(&rendered(ReportFormat::Json, &state)).unwrap();
    assert_eq!(
        json["files"][0]["providers"][0],
        json!({"address": "module.net.provider.aws.west", "source": "registry.terraform.io/hashicorp/aws", "alias": "west", "objects": 1})
    );
}

#[test]
fn text_from_a_state_stays_text() {
    let hostile = "\u{1b}[2J\u{9b}\u{202e}\r\n```\n# <img src=x> @team [a](b) | `x`";
    let stored =
        json!({"id": hostile, "queue_url": format!("{hostile}2"), format!("{hostile}.#"): "3"});
    let state = json!({"version": 3, "terraform_version": hostile, hostile: 1, "modules": [{"path": ["root", hostile], "outputs": {hostile: {"value": "v"}}, "resources": {
        format!("aws_sqs_queue_policy.{hostile}"): {"primary": {"id": "other", "attributes": stored}, "depends_on": [hostile], "provider": format!("aws.{hostile}")},
        "a_a.b": {"primary": {"id": "1"}, "provider": hostile}}}]});
    let folder = Folder::with(state.to_string().as_bytes());
    for form in FORMS {
        let run = folder
            .statemig(&format!(
                "upgrade terraform.tfstate --dry-run --show-sensitive --format {form}"
            ))
            .exits(1);
        assert!(run.out.contains("img"), "{form}");
        assert!(
            !(run.out.clone() + &run.err).contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{form}"
        );
        if form == "markdown" {
            let (mut fence, mut prose) = (None, String::new());
            for line in run.out.lines() {
                match fence {
                    Some(open) if line.trim_start().starts_with(open) => fence = None,
                    Some(_) => {}
                    None if line.starts_with("```") => fence = line.strip_suffix("text"),
                    None => prose += line,
                }
            }
            assert!(fence.is_none(), "{}", run.out);
            assert!(!prose.contains("img"), "{}", run.out);
            assert!(!prose.contains('@'), "{}", run.out);
        }
    }
}
