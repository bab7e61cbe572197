//! How the cost of each job grows when its input is ten times as large.

use std::path::Path;
use std::sync::Arc;

use statemig::{Configuration, Options, Patch};
use tempfile::TempDir;

use crate::folders::{self, Spread};
use crate::measure::{Cost, Job, of_call, real};
use crate::{UPGRADE, bucket, inputs};

/// Prints the rows whose name holds a text.
pub struct Table<'t>(pub &'t str);

impl Table<'_> {
    fn row(&self, name: &str, size: usize, cost: impl Fn(usize) -> Cost) {
        if name.contains(self.0) {
            let small = cost(size);
            let large = cost(size * 10);
            println!(
                "| {name} | {size} | {small} | {large} | {:.1}x |",
                large.milliseconds / small.milliseconds
            );
        }
    }

    fn command(&self, name: &str, size: usize, folder: impl Fn(usize) -> TempDir, arguments: &str) {
        self.row(name, size, |size| {
            Job::statemig(arguments, folder(size).path()).cost()
        });
    }

    fn state(&self, name: &str, size: usize, state: fn(usize) -> Vec<u8>, arguments: &str) {
        self.command(
            name,
            size,
            |size| folders::with_state(&state(size)),
            arguments,
        );
    }

    pub fn print(&self) {
        println!("| Job | N | At N | At 10 N | Time grows |\n| --- | --- | --- | --- | --- |");
        self.commands();
        self.shapes();
        self.batches();
        self.configurations();
        self.library();
    }

    fn commands(&self) {
        for flags in [
            "--format text",
            "--format markdown",
            "--format json",
            "--format diff",
            "--format plan",
            "--format diff --show-sensitive",
            "--to 3",
        ] {
            self.state(
                &format!("`{flags}`"),
                5_000,
                inputs::tiled,
                &format!("{UPGRADE} {flags}"),
            );
        }
        self.state(
            "`validate`",
            5_000,
            inputs::tiled,
            "validate terraform.tfstate",
        );
        self.state(
            "`verify-plan`",
            5_000,
            inputs::plan,
            "verify-plan terraform.tfstate",
        );
        let upgraded = |size| {
            let result = statemig::upgrade(&inputs::tiled(size), &Options::default());
            result.unwrap().state.unwrap().to_vec()
        };
        self.state(
            "`--check` of a current state",
            5_000,
            upgraded,
            "upgrade terraform.tfstate --check",
        );
        if cfg!(feature = "plugins")
            && let Some(aws) = real("aws-6.46.0")
        {
            let folder = |size| {
                let folder = folders::with_state(&inputs::tiled(size));
                folders::write(&folder, "plugins/terraform-provider-aws_v6.46.0", "");
                std::fs::copy(
                    &aws,
                    folder.path().join("plugins/terraform-provider-aws_v6.46.0"),
                )
                .unwrap();
                folder
            };
            self.command(
                "`--plugin-dir`, aws 6.46.0",
                500,
                folder,
                &format!("{UPGRADE} --plugin-dir plugins"),
            );
        }
    }

    fn shapes(&self) {
        self.state("one module", 5_000, inputs::one_module, UPGRADE);
        self.state(
            "one instance, N keys",
            10_000,
            inputs::one_instance,
            UPGRADE,
        );
        self.state(
            "`module.m` dependencies",
            5_000,
            inputs::module_dependencies,
            UPGRADE,
        );
        self.state(
            "instances with their own `depends_on`",
            5_000,
            inputs::own_dependencies,
            UPGRADE,
        );
        self.state("sensitive strings", 30_000, inputs::secrets, UPGRADE);
        self.state(
            "`--format plan`, modules N deep",
            6,
            inputs::nested,
            &format!("{UPGRADE} --format plan"),
        );

        let with_flags = format!("{UPGRADE} @flags");
        let renames = |size| {
            folders::with_flags(size, |at| {
                format!("--rename=null_resource.r{at}=null_resource.s{at}")
            })
        };
        self.command("N `--rename` flags", 1_000, renames, &with_flags);
        let forgets =
            |size| folders::with_flags(size, |at| format!("--forget=null_resource.r{at}"));
        self.command("N `--forget` flags", 1_000, forgets, &with_flags);
    }

    fn batches(&self) {
        let names = |count| (0..count).map(|at| format!("{at}.tfstate"));
        let state = inputs::plain(10);
        for (name, timed, undo) in [
            ("in place", "upgrade .", "restore ."),
            ("`restore`", "restore .", "upgrade ."),
        ] {
            self.row(&format!("N states in one folder, {name}"), 400, |size| {
                let folder = folders::with_copies(&state, names(size));
                if undo.starts_with("restore") {
                    Job::statemig(timed, folder.path()).run();
                }
                Job::statemig(timed, folder.path())
                    .cost_after(|| Job::statemig(undo, folder.path()).run())
            });
        }
        let large = |size| folders::with_copies(&inputs::tiled(5_000), names(size));
        self.command(
            "N states of 5,000 instances, `--format json`",
            4,
            large,
            "upgrade . --dry-run --format json",
        );
        if cfg!(feature = "s3") && std::env::var_os("STATEMIG_OFFLINE").is_some() {
            self.row("N states in S3", 100, |size| {
                Job::statemig(&bucket::dry_run_of(size), Path::new(".")).cost()
            });
        }
    }

    fn configurations(&self) {
        for (name, spread) in [
            ("blocks in one file", Spread::OneFile),
            ("files", Spread::FileEach),
            ("modules", Spread::ModuleEach),
        ] {
            let arguments = format!("{UPGRADE} --patch edits.patch");
            self.command(
                &format!("`--patch`, N {name}"),
                500,
                |size| folders::root(size, spread),
                &arguments,
            );
        }
    }

    /// With the system's allocator, as a program that uses the library has by default.
    fn library(&self) {
        self.row("library: `upgrade`", 5_000, |size| {
            let state = inputs::tiled(size);
            of_call(|| drop(statemig::upgrade(&state, &Options::default()).unwrap()))
        });
        self.row(
            "library: `Configuration::read`, `upgrade` and `Patch`",
            500,
            |size| {
                let folder = folders::root(size, Spread::FileEach);
                let state = std::fs::read(folder.path().join("terraform.tfstate")).unwrap();
                of_call(|| {
                    let mut options = Options::default();
                    options.configuration = Configuration::read(folder.path(), folder.path())
                        .unwrap()
                        .map(Arc::new);
                    options.patch = true;
                    let result = statemig::upgrade(&state, &options).unwrap();
                    assert!(!Patch::new(&[&result.edits]).diff().is_empty());
                })
            },
        );
    }
}
