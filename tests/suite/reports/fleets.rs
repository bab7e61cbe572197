//! Reports on many states, and their size.

use statemig::report::{FileReport, Printer, ReportFormat};
use statemig::{Code, Detail, Finding, Severity};

use super::{COMMENT_LIMIT, assert_has, assert_in_order, file_report};
use crate::support::*;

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
}

#[test]
fn the_text_for_a_few_states() {
    let paths = [
        "example.tfstate",
        "example/terraform.tfstate",
        "faults/bare-and-index-zero.tfstate",
    ];
    let mut files =
        Vec::from(paths.map(|path| file_report(path, &testdata(path), Detail::Summary)));
    for number in 0..30 {
        let path = format!("copy-{number:02}.tfstate");
        files.push(FileReport {
            path,
            ..files[0].clone()
        });
    }
    insta::with_settings!({snapshot_path => "../snapshots"}, {
        insta::assert_snapshot!("text", ReportFormat::Text.render(&files, false));
    });
}

#[test]
fn a_warning_that_has_no_room_still_has_its_place_named() {
    let mut files = fleet(Detail::Summary);
    for (number, file) in files.iter_mut().take(15).enumerate() {
        let mut warning = Finding::new(Code::DefaultChanged, format!("harm {number} ").repeat(80));
        warning.address = format!("a_b.number_{number}_");
        file.report.findings.push(warning);
    }
    let text = ReportFormat::Text.render(&files, false);
    assert!(text.lines().count() < files.len() + 110, "{text}");
    for number in 0..15 {
        assert_has(&text, &[&format!("a_b.number_{number}_")]);
    }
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
fn after_a_write_the_backup_gives_a_state_s_whole_report() {
    let folder = Folder::new();
    folder.write("a.tfstate", testdata("example.tfstate"));
    folder.write("b.tfstate", testdata(WEBSTACK));
    folder
        .statemig("upgrade .")
        .exits(0)
        .says("upgrade its backup with --dry-run");
    folder
        .statemig("upgrade a.tfstate.statemig-7.backup --dry-run")
        .exits(0)
        .says("counter-mismatch");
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
