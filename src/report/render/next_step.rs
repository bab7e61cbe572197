//! What to do after an upgrade. A command in it works when it is pasted into a POSIX shell.

use std::path::Path;

use crate::printable::shell_word;
use crate::report::{FileReport, Status};

/// Words that hold no text from outside, and then a command. Either can be empty.
#[derive(Default)]
pub(super) struct NextStep {
    pub words: String,
    pub command: String,
}

impl NextStep {
    fn in_words(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            command: String::new(),
        }
    }
}

/// `patch` is the file that `--patch` named.
pub(super) fn next_steps(files: &[FileReport], patch: Option<&str>) -> Vec<NextStep> {
    let any_is = |status| files.iter().any(|file| file.report.status == status);
    if any_is(Status::Refused) || any_is(Status::NotReached) {
        return vec![NextStep::in_words(
            "do what each error says, or add the flag that it gives, and run the command again.",
        )];
    }

    let lacks_patch = |file: &FileReport| !file.report.is_patched && !file.report.edits.is_empty();
    let mut changes = Vec::new();
    if any_is(Status::Pending) {
        changes.push("without --dry-run or --check");
    }
    if files.iter().any(lacks_patch) {
        changes
            .push("with --patch statemig.patch, to get the edits of the configuration as a patch");
    }
    if !changes.is_empty() {
        let words = format!("run the same command {}.", changes.join(", and "));
        return vec![NextStep::in_words(words)];
    }

    let mut steps = Vec::new();
    if files.iter().any(|file| !file.report.edits.is_empty()) {
        steps.push(apply_patch(patch));
    }
    let is_to_plan = |file: &&FileReport| {
        file.report.status == Status::Upgraded || !file.report.edits.is_empty()
    };
    let to_plan: Vec<_> = files.iter().filter(is_to_plan).collect();
    match to_plan[..] {
        [] => {}
        [first, ..] if first.report.to_format == 3 => steps.push(NextStep::in_words(
            "run `terraform plan` with Terraform 0.11, and providers that are new enough for the migrated objects.",
        )),
        [only] => steps.push(plan_one(only)),
        _ => steps.push(plan_in("in the folder of each root module, and for each workspace, run")),
    }
    steps
}

fn apply_patch(patch: Option<&str>) -> NextStep {
    match patch {
        Some(file) if is_file(file) => NextStep {
            words: "review the patch, and apply it".to_owned(),
            command: format!("git apply {}", file_argument(file)),
        },
        _ => NextStep::in_words("review the patch, and apply it with `git apply`."),
    }
}

/// The plan and its check, for a folder that only the user knows.
fn plan_in(words: &str) -> NextStep {
    NextStep {
        words: words.to_owned(),
        command: plan_command(".", None),
    }
}

fn plan_one(file: &FileReport) -> NextStep {
    if file.written_to.is_some() {
        return plan_in(
            "put the new state where Terraform keeps it, and in the folder of its root module run",
        );
    }
    let local = LocalState::at(&file.path);
    let folder = match (&file.report.configuration, &local) {
        (Some(folder), _) => folder.as_str(),
        (None, Some(local)) => local.folder,
        (None, None) => {
            return plan_in("in the folder of the state's root module, and in its workspace, run");
        }
    };
    let workspace = local.as_ref().and_then(|local| local.workspace);
    let mut command = plan_command(folder, workspace);
    // A URL may need settings and a password that a report does not hold.
    if is_file(&file.path) {
        command.push_str(&format!(" --state {}", file_argument(&file.path)));
    }
    let words = match local {
        Some(_) => "",
        None => "with the workspace of this state selected, run",
    };
    NextStep {
        words: words.to_owned(),
        command,
    }
}

fn plan_command(folder: &str, workspace: Option<&str>) -> String {
    let mut terraform = "terraform".to_owned();
    if folder != "." {
        terraform = format!("{terraform} -chdir={}", shell_word(folder));
    }
    if let Some(workspace) = workspace {
        terraform = format!("TF_WORKSPACE={} {terraform}", shell_word(workspace));
    }
    format!(
        "{terraform} init && {terraform} plan -out=plan && {terraform} show -json plan | statemig verify-plan -"
    )
}

/// A state where Terraform's local backend keeps one by default.
struct LocalState<'p> {
    /// That of its root module.
    folder: &'p str,
    workspace: Option<&'p str>,
}

impl<'p> LocalState<'p> {
    fn at(state: &'p str) -> Option<Self> {
        let path = Path::new(state);
        if !is_file(state) || !path.ends_with("terraform.tfstate") {
            return None;
        }
        let mut folder = path.parent()?;
        let mut workspace = None;
        if let Some(workspaces) = folder.parent()
            && workspaces.ends_with("terraform.tfstate.d")
        {
            workspace = folder.file_name()?.to_str();
            folder = workspaces.parent()?;
        }
        // That one is Terraform's cache of a remote state.
        if folder.ends_with(".terraform") {
            return None;
        }
        let folder = match folder.to_str()? {
            "" => ".",
            folder => folder,
        };
        Some(Self { folder, workspace })
    }
}

fn is_file(location: &str) -> bool {
    location != "-" && !location.contains("://") && !location.starts_with("/dev/")
}

/// A path that no program takes for a flag, or for a file of arguments.
fn file_argument(path: &str) -> String {
    if path.starts_with(['-', '@']) {
        shell_word(&format!("./{path}"))
    } else {
        shell_word(path)
    }
}
