//! The forms of the report.

use statemig::report::{FileReport, Printer, ReportFormat};
use statemig::{Code, Detail, Finding, Severity};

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

/// Objects that each go through one of three steps, one of which makes a new id for each.
fn many(count: usize, more: Json) -> Vec<u8> {
    let mut resources = json!({});
    for number in 0..count {
        let mut stored = json!({"id": format!("id-{number}"), "queue_url": format!("https://queue/{number}"), "availability_zone": "eu-west-1a"});
        more.as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| stored[name] = value.clone());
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
fn every_hidden_change_is_described() {
    let mut states = vec![testdata(WEBSTACK), testdata(BOOTSTRAP)];
    for (_, vector) in crate::vectors::all() {
        let key = format!("{}.x", vector["type"].as_str().unwrap());
        let version = vector["version"].as_u64().unwrap();
        states.push(legacy(json!({key: entry(version, vector["flat"].clone())})));
    }
    let mut hidden = 0;
    for state in states {
        let files = [file_report("x", &state, Detail::Values)];
        let steps = files[0]
            .report
            .objects
            .iter()
            .flat_map(|object| &object.steps);
        for change in steps
            .flat_map(|(_, changes)| changes)
            .filter(|change| change.is_hidden())
        {
            assert!(change.description.is_some(), "{change:?}");
            hidden += 1;
        }
        let diff = ReportFormat::Diff.render(&files, false);
        let mut changes = diff.lines().filter(|line| !line.starts_with('#'));
        assert_eq!(changes.find(|line| line.contains("hidden")), None);
    }
    assert!(hidden > 100, "only {hidden} hidden changes were checked");
}

#[test]
fn the_diff_has_real_changes_first_and_each_fill_in_once() {
    let diff = rendered(ReportFormat::Diff, &testdata(WEBSTACK));
    let parts = [
        "@@ aws_route53_zone.main @@",
        "!name: final dot removed",
        "routine fill-ins",
        "+tags_all: copied from tags",
    ];
    assert_in_order(&diff, &parts);
    assert_in_order(
        &diff,
        &[" # 3 objects of aws_subnet\n", "+ipv6_native = false"],
    );
    assert_eq!(diff.matches("+ipv6_native").count(), 1);
    let json = rendered(ReportFormat::Json, &testdata(WEBSTACK));
    assert_eq!(json.matches(r#""attribute": "ipv6_native""#).count(), 3);
}

#[test]
fn a_description_says_nothing_of_a_sensitive_value() {
    let key_pair = entry(0, json!({"id": "k", "public_key": " ssh-rsa AAAA "}));
    let open = legacy(json!({"aws_key_pair.x": key_pair}));
    assert_has(
        &rendered(ReportFormat::Text, &open),
        &["public_key: white space trimmed"],
    );

    let mut state: Json = serde_json::from_slice(&open).unwrap();
    state["modules"][0]["outputs"] = json!({"key": {"sensitive": true, "value": "ssh-rsa AAAA"}});
    let text = rendered(ReportFormat::Text, state.to_string().as_bytes());
    assert_has(&text, &["public_key: a sensitive value rewritten"]);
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

/// 300 states, of which number 250 is refused and every tenth has a warning.
fn fleet(detail: Detail) -> Vec<FileReport> {
    let ordinary = file_report("", &testdata(WEBSTACK), detail);
    let warned = file_report("", &testdata("example.tfstate"), detail);
    let refused = file_report("", &testdata(BOOTSTRAP), detail);
    let mut files = Vec::new();
    for number in 0..300 {
        let model = match number {
            250 => &refused,
            _ if number % 10 == 5 => &warned,
            _ => &ordinary,
        };
        let path = format!("fleet/{number:03}/terraform.tfstate");
        files.push(FileReport {
            path,
            ..model.clone()
        });
    }
    files
}

#[test]
fn a_fleet_has_its_refusal_first_and_says_once_what_repeats() {
    let files = fleet(Detail::Summary);
    let text = ReportFormat::Text.render(&files, false);
    assert!(text.lines().count() < files.len() + 110, "{text}");
    let markdown = ReportFormat::Markdown.render(&files, false);
    assert!(markdown.len() < COMMENT_LIMIT);
    for report in [&text, &markdown] {
        let order = [
            "fleet/250/",
            "--rename module.3scale=",
            "counter-mismatch",
            "(30 in 30 states)",
            "final dot removed",
        ];
        assert_in_order(report, &order);
        assert_eq!(report.matches("the stored count is 2").count(), 1);
        for file in &files {
            assert_has(report, &[&file.path]);
        }
    }
    let beside_table: Vec<_> = text
        .lines()
        .filter(|line| !line.ends_with("pending  -"))
        .collect();
    insta::assert_snapshot!("fleet", beside_table.join("\n"));
}

fn printed(printer: &Printer, files: &[FileReport]) -> String {
    let mut bytes = Vec::new();
    printer.write(files, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The JSON and plan forms of this fleet are long enough to go through the temporary file.
#[test]
fn condensing_changes_nothing_that_is_printed() {
    use ReportFormat::{Diff, Json, Markdown, Plan, Text};
    for form in [Text, Diff, Markdown, Json, Plan] {
        let printer = Printer::new(form);
        let mut files = fleet(form.detail());
        for file in &mut files {
            file.report
                .findings
                .sort_by_key(|finding| finding.severity != Severity::Error);
        }
        let whole = printed(&printer, &files);
        for file in &mut files {
            printer.condense(file);
            assert!(file.report.objects.is_empty());
        }
        assert!(printed(&printer, &files) == whole, "{form:?}");

        files[5]
            .report
            .findings
            .push(Finding::new(Code::ReaderAtRisk, "found later"));
        assert_eq!(files[5].report.count(Severity::Warning), 2);
        if form != Plan {
            assert_has(&printed(&printer, &files), &["found later"]);
        }
    }
}

#[test]
fn the_plan_form_grows_linearly_with_the_depth_of_modules() {
    let at_depth = |depth: usize| {
        let key = format!("{}null_resource.x", "some_module/".repeat(depth));
        [file_report(
            "x",
            &legacy(json!({key: entry(0, json!({"id": "1"}))})),
            Detail::Values,
        )]
    };
    let printer = Printer::new(ReportFormat::Plan);
    let sizes = [20, 40, 60].map(|depth| printed(&printer, &at_depth(depth)).len());
    assert_eq!(sizes[2] - sizes[1], sizes[1] - sizes[0]);

    let plan: Json = serde_json::from_str(&printed(&printer, &at_depth(60))).unwrap();
    let mut module = &plan["planned_values"]["root_module"];
    for _ in 0..9 {
        module = &module["child_modules"][0];
    }
    assert_eq!(
        module["resources"][0]["address"],
        plan["resource_changes"][0]["address"]
    );
    assert_has(
        plan["warnings"][0].as_str().unwrap(),
        &["nests modules 8 deep"],
    );
    assert_eq!(printer.warnings(&at_depth(10)).len(), 1);
    assert_eq!(printer.warnings(&at_depth(9)).len(), 0);
}

/// Runs the command of the report's last line, with a `terraform` that only notes how it was called.
#[test]
#[cfg(unix)]
fn the_next_command_works_when_pasted() {
    let cases = [
        (vec!["terraform.tfstate"], "- plan -out=plan"),
        (
            vec!["it's here/terraform.tfstate"],
            "- -chdir=it's here plan -out=plan",
        ),
        (
            vec!["app/terraform.tfstate.d/dev/terraform.tfstate"],
            "dev -chdir=app plan -out=plan",
        ),
        (vec!["other.tfstate"], "- plan -out=plan"),
        (
            vec!["a/terraform.tfstate", "b/terraform.tfstate"],
            "- plan -out=plan",
        ),
    ];
    for (states, call) in cases {
        let folder = Folder::new();
        for state in &states {
            folder.write(
                state,
                legacy(json!({"null_resource.x": entry(0, json!({"id": "1"}))})),
            );
        }
        let no_op = json!({"address": "null_resource.x", "change": {"actions": ["no-op"]}});
        let plan =
            json!({"format_version": "1.2", "planned_values": {}, "resource_changes": [no_op]});
        let terraform = format!(
            "echo \"${{TF_WORKSPACE:--}} $*\" >>calls; case \"$*\" in *show*) echo '{plan}';; esac"
        );
        folder.script("bin/terraform", &terraform);

        let report = Run::of(folder.command(BINARY, "upgrade").args(&states), b"")
            .exits(0)
            .out;
        let command = report.lines().last().unwrap().trim_start_matches("Next:");
        folder.shell(command).exits(0).says("The plan passes");
        let calls = String::from_utf8(folder.read("calls")).unwrap();
        assert_eq!(calls.lines().nth(1), Some(call), "{command}");
    }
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
