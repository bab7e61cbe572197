//! statemig beside `terraform state pull`, and how its cost grows. `docs/performance.md` has the method.

mod inputs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const STATEMIG: &str = env!("CARGO_BIN_EXE_statemig");
const UPGRADE: &str = "upgrade terraform.tfstate --out -";

/// Milliseconds, and peak memory in MiB.
type Cost = (f64, f64);

/// The median time of at least five runs, or as many as fit in a second.
fn median(mut run: impl FnMut()) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || start.elapsed().as_secs() < 1 {
        let begin = Instant::now();
        run();
        times.push(begin.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn quietly(command: &mut Command, folder: &Path) {
    let status = command
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .expect("the program starts");
    assert!(matches!(status.code(), Some(0 | 2)), "{command:?} failed");
}

/// Memory comes from a run of its own, under GNU time.
fn cost(program: impl AsRef<Path>, arguments: &str, folder: &Path) -> Cost {
    let time = median(|| {
        quietly(
            Command::new(program.as_ref()).args(arguments.split(' ')),
            folder,
        )
    });
    quietly(
        Command::new("/usr/bin/time")
            .args(["-q", "-f", "%M", "-o", "memory"])
            .arg(program.as_ref())
            .args(arguments.split(' ')),
        folder,
    );
    (
        time,
        std::fs::read_to_string(folder.join("memory"))
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0,
    )
}

fn folder_with(state: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("terraform.tfstate"), state).unwrap();
    folder
}

/// A real program that `tools/install` has installed. They run only with the network cut off.
fn real(release: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("STATEMIG_OFFLINE").and(std::env::var_os("STATEMIG_REF"))?;
    Path::new(&folder)
        .join("bin")
        .join(release)
        .canonicalize()
        .ok()
}

fn beside_terraform(terraform: &Path) {
    println!(
        "| Input | statemig | `state pull` | Faster | Memory |\n| --- | --- | --- | --- | --- |"
    );
    for (name, state) in [
        ("one estate", inputs::ESTATE.into()),
        ("5,000 instances", inputs::tiled(5_000)),
        ("50,000 instances", inputs::tiled(50_000)),
    ] {
        let folder = folder_with(&state);
        let ((ours, our_memory), (theirs, their_memory)) = (
            cost(STATEMIG, UPGRADE, folder.path()),
            cost(terraform, "state pull", folder.path()),
        );
        let (size, share) = (state.len() as f64 / 1e6, our_memory / their_memory * 100.0);
        println!(
            "| {name}, {size:.2} MB | {ours:.1} ms, {our_memory:.0} MiB | {theirs:.0} ms, {their_memory:.0} MiB | {:.1}x | {share:.0}% |",
            theirs / ours
        );
    }
    let fleet = tempfile::tempdir().unwrap();
    let estates: Vec<_> = (0..300)
        .map(|number| fleet.path().join(number.to_string()))
        .collect();
    for estate in &estates {
        std::fs::create_dir(estate)
            .and_then(|()| std::fs::write(estate.join("terraform.tfstate"), inputs::ESTATE))
            .unwrap();
    }
    let (ours, memory) = cost(STATEMIG, "upgrade . --dry-run", fleet.path());
    let start = Instant::now();
    std::thread::scope(|scope| {
        for half in estates.chunks(150) {
            scope.spawn(move || {
                half.iter().for_each(|estate| {
                    quietly(Command::new(terraform).args(["state", "pull"]), estate)
                })
            });
        }
    });
    let theirs = start.elapsed().as_secs_f64() * 1e3;
    println!(
        "| 300 estates, `--dry-run` | {ours:.0} ms, {memory:.0} MiB | {theirs:.0} ms, two at a time | {:.0}x | |\n",
        theirs / ours
    );
}

fn growth(name: &str, unit: usize, input: fn(usize) -> Vec<u8>, measure: impl Fn(&[u8]) -> Cost) {
    let [(small, small_memory), (large, large_memory)] =
        [unit, unit * 10].map(|size| measure(&input(size)));
    let show = |time: f64, memory: f64| {
        if memory > 0.0 {
            format!("{time:.0} ms, {memory:.0} MiB")
        } else {
            format!("{time:.0} ms")
        }
    };
    println!(
        "| {name} | {unit} | {} | {} | {:.1}x |",
        show(small, small_memory),
        show(large, large_memory),
        large / small
    );
}

fn main() {
    match real("terraform-1.15.5") {
        Some(terraform) => beside_terraform(&terraform),
        None => println!(
            "No comparison with Terraform: it needs `tools/install terraform-1.15.5`, and a run under tools/offline.\n"
        ),
    }
    println!("| Job | N | At N | At 10 N | Time grows |\n| --- | --- | --- | --- | --- |");
    let command = |arguments: String| {
        move |state: &[u8]| cost(STATEMIG, &arguments, folder_with(state).path())
    };
    for form in [
        "text",
        "markdown",
        "json",
        "diff",
        "plan",
        "diff --show-sensitive",
        "plan --show-sensitive",
    ] {
        growth(
            &format!("`--format {form}`"),
            5_000,
            inputs::tiled,
            command(format!("{UPGRADE} --format {form}")),
        );
    }
    growth(
        "`--to 3`",
        5_000,
        inputs::tiled,
        command(format!("{UPGRADE} --to 3")),
    );
    growth(
        "`validate`",
        5_000,
        inputs::tiled,
        command("validate terraform.tfstate".into()),
    );
    growth(
        "`verify-plan`",
        5_000,
        inputs::plan,
        command("verify-plan terraform.tfstate".into()),
    );
    let upgraded = |size| {
        statemig::upgrade(&inputs::tiled(size), &statemig::Options::default())
            .unwrap()
            .state
            .unwrap()
            .to_vec()
    };
    growth(
        "`--check` of a current state",
        5_000,
        upgraded,
        command("upgrade terraform.tfstate --check".into()),
    );
    growth(
        "one module",
        5_000,
        inputs::one_module,
        command(UPGRADE.into()),
    );
    growth(
        "one instance, N keys",
        10_000,
        inputs::one_instance,
        command(UPGRADE.into()),
    );
    growth(
        "`module.m` dependencies",
        5_000,
        inputs::module_dependencies,
        command(UPGRADE.into()),
    );
    let library = |state: &[u8]| {
        (
            median(|| drop(statemig::upgrade(state, &statemig::Options::default()).unwrap())),
            0.0,
        )
    };
    growth(
        "`statemig::upgrade`, system allocator",
        5_000,
        inputs::tiled,
        library,
    );

    if let Some(aws) = real("aws-6.46.0").filter(|_| cfg!(feature = "plugins")) {
        let plugins = tempfile::tempdir().unwrap();
        std::fs::copy(aws, plugins.path().join("terraform-provider-aws_v6.46.0")).unwrap();
        growth(
            "`--plugin-dir`, aws 6.46.0",
            500,
            inputs::tiled,
            command(format!(
                "{UPGRADE} --plugin-dir {}",
                plugins.path().display()
            )),
        );
    }
}
