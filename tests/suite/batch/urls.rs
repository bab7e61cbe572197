//! URLs that no backend takes, and passwords in URLs.

use super::small;
use crate::support::*;

#[test]
fn a_url_is_never_taken_for_a_path() {
    let folder = Folder::with(&small(1));
    for (arguments, why) in [
        (
            "upgrade terraform.tfstate --out URL",
            "cannot read or write",
        ),
        ("upgrade terraform.tfstate URL", "cannot read or write"),
        ("upgrade terraform.tfstate --report URL", "to a URL"),
        ("validate URL", "cannot read or write"),
        ("restore URL", "cannot read or write"),
        ("verify-plan URL", "cannot read or write"),
    ] {
        for url in ["ftp://bucket/key", "FTP://bucket/", "git::ssh://host/key"] {
            folder
                .statemig(&arguments.replace("URL", url))
                .exits(1)
                .says(why);
            assert_eq!(folder.files(), ["terraform.tfstate"], "{arguments}");
            assert_eq!(folder.state(), small(1));
        }
    }
}

#[test]
fn no_command_prints_the_password_of_a_url() {
    let urls = [
        "mysql://ann:hunter2@localhost/db",
        "mysql://ann:hun@ter2/hunter2@localhost/db",
        "s3://ann:hunter2@bucket/key",
        "s3://ann:hunter2@bucket/prefix/",
        "pg://localhost/db?password=hunter2",
        "./mysql://ann:hunter2@localhost/db",
    ];
    let commands = [
        "URL",
        "upgrade URL --no-lock-table",
        "upgrade URL terraform.tfstate --dry-run --format json",
        "upgrade URL terraform.tfstate --dry-run --format markdown",
        "upgrade URL terraform.tfstate --dry-run --format diff",
        "upgrade URL terraform.tfstate --dry-run --format plan",
        "upgrade terraform.tfstate --report URL",
        "upgrade terraform.tfstate --plugin-dir URL",
        "upgrade terraform.tfstate --format URL",
        "upgrade terraform.tfstate --jobs=URL",
        "upgrade terraform.tfstate --lock-timeout URL",
        "upgrade terraform.tfstate --rename URL",
        "upgrade terraform.tfstate --provider a=URL",
        "upgrade terraform.tfstate --dry-run=URL",
        "upgrade terraform.tfstate --URL",
        "validate URL --format json",
        "restore URL --no-lock-table",
        "restore terraform.tfstate --backup URL",
        "verify-plan URL",
        "verify-plan - --state URL",
        "verify-plan - URL",
        "migrations URL",
        "completions URL",
    ];
    let folder = Folder::with(&small(1));
    let check = |arguments: String| {
        let run = folder.statemig(&arguments).exits(1);
        assert!(!format!("{run:?}").contains("ter2"), "{arguments}: {run:?}");
    };
    for url in urls {
        for command in commands {
            check(command.replace("URL", url));
        }
        // The last is a path, which can well be written to.
        if !url.starts_with("./") {
            check(format!(
                "upgrade terraform.tfstate --no-lock-table --out {url}"
            ));
        }
    }
    folder
        .statemig(&format!("upgrade {}", urls[0]))
        .says("mysql://ann:***@localhost/db");
}
