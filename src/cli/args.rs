//! The flags, as typed.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use statemig::report::ReportFormat;
use statemig::{Forget, ProviderSource, Rename};

const EXAMPLES: &str = "\
Examples:
  statemig upgrade terraform.tfstate --dry-run     see what would change
  statemig upgrade terraform.tfstate               upgrade it, and keep a backup
  statemig restore terraform.tfstate               put the backup back
  terraform show -json plan | statemig verify-plan - --state terraform.tfstate

Exit status: 0 done or clean; 1 error; 2 changes pending (--check), damage (validate) or a harmful plan (verify-plan).";

const UPGRADE_EXAMPLES: &str = "\
Examples:
  statemig upgrade terraform.tfstate --patch statemig.patch
  statemig upgrade terraform.tfstate --rename module.3scale=module.threescale
  statemig upgrade terraform.tfstate --plugin-dir .terraform/providers
  statemig upgrade states/ --check --format markdown --report comment.md
  statemig upgrade . --remote --check @decisions.args
  statemig upgrade s3://bucket/prefix/ --lock-table terraform-locks
  statemig upgrade - < old.tfstate > new.tfstate";

const RESTORE_EXAMPLES: &str = "\
Examples:
  statemig restore terraform.tfstate --dry-run
  statemig restore terraform.tfstate
  statemig restore terraform.tfstate --backup terraform.tfstate.statemig-7.backup";

/// Upgrades Terraform 0.1 to 0.12 state for today's Terraform and OpenTofu, offline and in one step
#[derive(Parser)]
#[command(name = "statemig", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Only the flags of the command that is run are built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Upgrade states, and report what changed
    #[command(after_help = UPGRADE_EXAMPLES)]
    Upgrade(Box<Upgrade>),
    /// Look for damage in flat states; writes nothing
    #[command(after_help = "Example:\n  statemig validate states/ --format json")]
    Validate(Validate),
    /// Judge the output of `terraform show -json PLAN`
    #[command(
        after_help = "Example:\n  terraform show -json plan | statemig verify-plan - --state terraform.tfstate"
    )]
    VerifyPlan(VerifyPlan),
    /// Undo the last upgrade, by putting its backup back
    #[command(after_help = RESTORE_EXAMPLES)]
    Restore(Restore),
    /// List the versioned migrations, and what each does
    #[command(after_help = "Example:\n  statemig migrations aws_instance")]
    Migrations {
        /// Only those of this resource type, or of this provider
        #[arg(value_name = "TYPE")]
        wanted: Option<String>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(statemig completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Inputs {
    /// A file, a folder, - for standard input, or a URL: s3://BUCKET/KEY, gs://BUCKET/OBJECT,
    /// azurerm://ACCOUNT/CONTAINER/KEY, consul://HOST/PATH or https://ADDRESS. End it with / to
    /// search a prefix. @FILE gives more arguments, one on each line
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Work on this many states at a time, with at most this many cores [default: one for each
    /// core, and at least 16 for remote states]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Also reach the states that root modules under PATH keep in a backend
    #[arg(long, help_heading = "Backends")]
    pub remote: bool,
    /// A backend's setting, or a file of them, as for `terraform init`; also applies to a URL
    #[arg(long, value_name = "KEY=VALUE|FILE", help_heading = "Backends")]
    pub backend_config: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Backends")]
pub struct Locks {
    /// Wait this long for a state's lock, such as 30s or 5m
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = humantime::parse_duration)]
    pub lock_timeout: Duration,
    /// The DynamoDB table that locks the states of an s3:// URL
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub lock_table: Option<String>,
    /// No DynamoDB table locks the states of an s3:// URL
    #[arg(long, conflicts_with = "lock_table")]
    pub no_lock_table: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum To {
    /// For Terraform 0.13 and later, and OpenTofu
    #[value(name = "4")]
    Four,
    /// Migrated but still flat, for Terraform 0.11
    #[value(name = "3")]
    Three,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum UpgradeFormat {
    /// Changes by address and step, for a terminal
    Text,
    /// A unified diff, one line for each value
    Diff,
    /// For a pull request comment or a job summary
    Markdown,
    /// Every change and finding, for programs
    Json,
    /// The shape of `terraform show -json PLAN`, for policy tools
    Plan,
}

impl From<UpgradeFormat> for ReportFormat {
    fn from(format: UpgradeFormat) -> Self {
        match format {
            UpgradeFormat::Text => Self::Text,
            UpgradeFormat::Diff => Self::Diff,
            UpgradeFormat::Markdown => Self::Markdown,
            UpgradeFormat::Json => Self::Json,
            UpgradeFormat::Plan => Self::Plan,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Warning,
}

#[derive(Args)]
pub struct Upgrade {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Report, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// As --dry-run, and exit 2 if anything would change
    #[arg(long)]
    pub check: bool,
    /// Exit 2 if there is a finding of this severity
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Write there and leave the input alone: a file, a folder for a batch, or - for standard output
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// The state format to write
    #[arg(long, value_name = "FORMAT", default_value = "4")]
    pub to: To,
    /// Finish with the provider binaries found there, such as .terraform/providers
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Option<PathBuf>,

    /// Read this root module as the configuration [default: the one that each state belongs to]
    #[arg(long, value_name = "DIR", help_heading = "Configuration")]
    pub config: Option<PathBuf>,
    /// Read no configuration
    #[arg(long, conflicts_with_all = ["config", "patch"], help_heading = "Configuration")]
    pub no_config: bool,
    /// Write the edits that the .tf files need there, as a diff for `git apply`
    #[arg(long, value_name = "FILE", help_heading = "Configuration")]
    pub patch: Option<PathBuf>,

    /// The form of the report
    #[arg(
        long,
        value_name = "FORM",
        default_value = "text",
        help_heading = "Report"
    )]
    pub format: UpgradeFormat,
    /// Write the report there, not to standard output
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    pub report: Option<PathBuf>,
    /// Show every touched value, secrets too, and context in diffs
    #[arg(long, help_heading = "Report")]
    pub show_sensitive: bool,

    /// Give a provider its source, as in orchard=acme/orchard
    #[arg(long, value_name = "NAME=SOURCE", help_heading = "Decisions")]
    pub provider: Vec<ProviderSource>,
    /// Move a module, resource, instance or provider configuration, as in aws_subnet.1a=aws_subnet.a
    #[arg(long, value_name = "OLD=NEW", help_heading = "Decisions")]
    pub rename: Vec<Rename>,
    /// Leave a module, resource or instance out; * matches any name
    #[arg(long, value_name = "ADDRESS", help_heading = "Decisions")]
    pub forget: Vec<Forget>,

    #[command(flatten)]
    pub locks: Locks,
}

impl Upgrade {
    pub fn writes(&self) -> bool {
        !self.dry_run && !self.check
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ValidateFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct Validate {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The form of the report
    #[arg(long, value_name = "FORM", default_value = "text")]
    pub format: ValidateFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VerdictFormat {
    Text,
    Markdown,
    Json,
}

#[derive(Args)]
pub struct VerifyPlan {
    /// The plan as JSON: a file, or - for standard input
    pub plan: PathBuf,
    /// The state that was planned, to find objects that the plan has lost
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// The form of the verdict
    #[arg(long, value_name = "FORM", default_value = "text")]
    pub format: VerdictFormat,
}

#[derive(Args)]
pub struct Restore {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Restore even a state that has changed since the upgrade
    #[arg(long)]
    pub force: bool,
    /// Restore this backup of the state, and not that of the last upgrade
    #[arg(long, value_name = "NAME")]
    pub backup: Option<PathBuf>,
    /// Name the backup that would be restored, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub locks: Locks,
}
