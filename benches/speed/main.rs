//! statemig beside `terraform state pull`, and how its cost grows. `docs/performance.md` has the method.
//!
//! An argument picks the rows of the second table whose name holds it, or with `beside` the first table.

mod bucket;
mod folders;
mod growth;
mod inputs;
mod measure;

use std::path::Path;

use measure::{Job, milliseconds, real};

const UPGRADE: &str = "upgrade terraform.tfstate --out -";
const FLEET: usize = 300;

fn state_pull<'j>(terraform: &'j Path, folder: &'j Path) -> Job<'j> {
    Job {
        program: terraform,
        arguments: "state pull",
        folder,
    }
}

fn single_states(terraform: &Path) {
    for (name, state) in [
        ("one estate", inputs::ESTATE.into()),
        ("5,000 instances", inputs::tiled(5_000)),
        ("50,000 instances", inputs::tiled(50_000)),
    ] {
        let folder = folders::with_state(&state);
        let ours = Job::statemig(UPGRADE, folder.path()).cost();
        let theirs = state_pull(terraform, folder.path()).cost();
        let megabytes = state.len() as f64 / 1e6;
        let ratio = theirs.milliseconds / ours.milliseconds;
        let share = ours.mebibytes.unwrap() / theirs.mebibytes.unwrap() * 100.0;
        println!("| {name}, {megabytes:.2} MB | {ours} | {theirs} | {ratio:.1}x | {share:.0}% |");
    }
}

fn fleets(terraform: &Path) {
    let plain = folders::estates(FLEET);
    let pull_each = |estates: std::ops::Range<usize>| {
        for at in estates {
            state_pull(terraform, &plain.path().join(at.to_string())).run();
        }
    };
    let theirs = milliseconds(|| {
        std::thread::scope(|scope| {
            scope.spawn(|| pull_each(0..FLEET / 2));
            pull_each(FLEET / 2..FLEET);
        });
    });
    let configured = folders::configured_estates(FLEET);
    for (name, folder, flags) in [
        ("`--dry-run`", &plain, "--dry-run"),
        (
            "each with its configuration, `--dry-run --patch`",
            &configured,
            "--dry-run --patch edits.patch",
        ),
    ] {
        let ours = Job::statemig(&format!("upgrade . {flags}"), folder.path()).cost();
        let ratio = theirs / ours.milliseconds;
        println!(
            "| {FLEET} estates, {name} | {ours} | {theirs:.0} ms, two at a time | {ratio:.0}x | |"
        );
    }
}

fn remote_states() {
    let arguments = bucket::dry_run_of(FLEET);
    let ours = Job::statemig(&arguments, Path::new(".")).cost();
    let one_by_one =
        milliseconds(|| Job::statemig(&format!("{arguments} --jobs 1"), Path::new(".")).run());
    let ratio = one_by_one / ours.milliseconds;
    println!(
        "| {FLEET} estates in S3, 20 ms away, `--dry-run` | {ours} | {one_by_one:.0} ms, statemig with `--jobs 1` | {ratio:.1}x | |"
    );
}

fn main() {
    let wanted = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
        .unwrap_or_default();
    match real("terraform-1.15.5") {
        Some(terraform) if "beside".contains(&wanted) => {
            println!(
                "| Input | statemig | `state pull` | Faster | Memory |\n| --- | --- | --- | --- | --- |"
            );
            single_states(&terraform);
            fleets(&terraform);
            if cfg!(feature = "s3") {
                remote_states();
            }
            println!();
        }
        Some(_) => {}
        None => println!(
            "No comparison with Terraform: it needs `tools/install terraform-1.15.5`, and a run under tools/offline.\n"
        ),
    }
    growth::Table(&wanted).print();
}
