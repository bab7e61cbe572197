//! S3 and DynamoDB, against moto. Python's boto3, which comes with moto, sets up and looks.

mod proxy;

use rustix::process::{Pid, Signal, kill_process};

use self::proxy::Proxy;
use crate::lab::*;
use crate::support::*;

const STATE: &str = "s3://states/app/terraform.tfstate";

const PRELUDE: &str = r#"
import boto3, hashlib, json
s3, db, KEY = boto3.client("s3"), boto3.client("dynamodb"), "app/terraform.tfstate"
def put(key, body, **more): s3.put_object(Bucket="states", Key=key, Body=body, **more)
def get(key): return s3.get_object(Bucket="states", Key=key)
def item(id, **more): db.put_item(TableName="locks", Item={k: {"S": v} for k, v in dict(LockID=id, **more).items()})
def items(): return {i["LockID"]["S"]: i for i in db.scan(TableName="locks")["Items"]}
def keys(): return [o["Key"] for o in s3.list_objects_v2(Bucket="states")["Contents"]]
OLD = open("terraform.tfstate", "rb").read()
def old_digest(): item(f"states/{KEY}-md5", Digest=hashlib.md5(OLD).hexdigest())
def unlocked(): return not any(k.endswith(".tflock") for k in keys()) and f"states/{KEY}" not in items()
"#;

/// A bucket with one old state under KMS, and its digest in a lock table.
struct Backend {
    moto: Moto,
    folder: Folder,
}

impl Backend {
    fn new() -> Self {
        let backend = Self {
            moto: Moto::start(),
            folder: Folder::with(&testdata("example.tfstate")),
        };
        backend.python(
            r#"s3.create_bucket(Bucket="states")
db.create_table(TableName="locks", BillingMode="PAY_PER_REQUEST", KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
    AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}])
put(KEY, OLD, ServerSideEncryption="aws:kms", SSEKMSKeyId="the-key"); old_digest()"#,
        );
        backend
    }

    #[track_caller]
    fn python(&self, code: &str) {
        let mut command = self.folder.command(python(), "-");
        Run::of(
            command
                .env("AWS_ENDPOINT_URL", &self.moto.url)
                .env("AWS_DEFAULT_REGION", "us-east-1"),
            format!("{PRELUDE}{code}").as_bytes(),
        )
        .exits(0);
    }

    fn statemig(&self, arguments: &str) -> Run {
        Run::of(
            self.folder
                .command(BINARY, arguments)
                .env("AWS_ENDPOINT_URL", &self.moto.url),
            b"",
        )
    }

    fn upgrade(&self) -> Run {
        self.statemig(&format!("upgrade {STATE} --lock-table locks"))
    }

    fn upgrade_through(&self, proxy: &Proxy) -> std::process::Command {
        let arguments = format!("upgrade {STATE} --lock-table locks --format json");
        let mut command = self.folder.command(BINARY, &arguments);
        command.env("AWS_ENDPOINT_URL", &proxy.url);
        command
    }

    /// Starts an upgrade, and returns once its first request with these words is kept waiting.
    fn upgrade_until(&self, words: &'static str) -> (Running, Proxy) {
        let proxy = Proxy::holding(&self.moto.url, words);
        let run = Running::start(&mut self.upgrade_through(&proxy));
        proxy.wait_for_request();
        (run, proxy)
    }

    /// Runs an upgrade in which each request with these words is denied.
    fn upgrade_denied(&self, words: &'static str) -> Run {
        let proxy = Proxy::denying(&self.moto.url, words);
        Run::of(&mut self.upgrade_through(&proxy), b"")
    }

    fn terraform_reads_the_upgraded_state(&self) {
        let settings = format!(
            r#"terraform {{
              backend "s3" {{
                bucket         = "states"
                key            = "app/terraform.tfstate"
                dynamodb_table = "locks"
                use_lockfile   = true
                use_path_style = true
                endpoints      = {{ s3 = "{0}", dynamodb = "{0}", sts = "{0}", iam = "{0}" }}
                skip_metadata_api_check = true
              }}
            }}"#,
            self.moto.url
        );
        let folder = Folder::new();
        folder.write("main.tf", settings);
        folder.mirror(&["aws-6.46.0"]);
        folder.init(TERRAFORM);
        let pulled = folder.engine(TERRAFORM, "state pull").exits(0).json();
        assert_eq!(
            pulled["resources"][0]["instances"][0]["attributes"]["ebs_block_device"][0]["volume_size"],
            100
        );
    }
}

#[test]
fn terraform_reads_what_we_wrote_and_restore_undoes_it() {
    let backend = Backend::new();
    backend
        .statemig(&format!("upgrade {STATE}"))
        .exits(1)
        .says("--no-lock-table");
    backend.statemig("upgrade s3://states/ --check").exits(2);
    backend
        .statemig("validate s3://states/app/")
        .exits(2)
        .says("counter-mismatch");
    backend
        .upgrade()
        .exits(0)
        .says("Backup: s3://states/app/terraform.tfstate.statemig-7.backup");
    backend.upgrade().exits(0).says("Nothing to change");
    backend.python(
        r#"assert keys() == [KEY, KEY + ".statemig-7.backup"]
assert unlocked()
assert get(keys()[1])["Body"].read() == OLD
assert all(get(key)["SSEKMSKeyId"] == "the-key" for key in keys())"#,
    );
    backend.terraform_reads_the_upgraded_state();
    backend
        .statemig(&format!("restore {STATE} --lock-table locks"))
        .exits(0);
    backend.python(
        r#"assert get(KEY)["Body"].read() == OLD
assert unlocked()
assert items()[f"states/{KEY}-md5"]["Digest"]["S"] == hashlib.md5(OLD).hexdigest()"#,
    );
}

#[test]
fn a_prefix_is_listed_past_its_first_page() {
    let backend = Backend::new();
    backend.python("for n in range(1001): put(f'app/a/{n}.txt', b'')\nput('app/z/last.tfstate', OLD); put('app/.terraform/terraform.tfstate', OLD)");
    backend
        .statemig("upgrade s3://states/app/ --out copies")
        .exits(0)
        .says("2 states: 2 upgraded");
    assert_eq!(
        backend.folder.files(),
        [
            "copies/terraform.tfstate",
            "copies/z/last.tfstate",
            "terraform.tfstate"
        ]
    );
}

#[test]
fn either_held_lock_stops_us_and_stays() {
    let backend = Backend::new();
    backend.python(r#"item(f"states/{KEY}", Info=json.dumps({"ID": "1", "Who": "ann@table"}))"#);
    backend.upgrade().exits(1).says("locked by ann@table");
    backend.python(
        r#"assert keys() == [KEY]
assert f"states/{KEY}" in items()
put(KEY + ".tflock", json.dumps({"ID": "2", "Who": "bob@file"}))"#,
    );
    backend
        .statemig(&format!(
            "upgrade {STATE} --no-lock-table --lock-timeout 100ms"
        ))
        .exits(1)
        .says("locked by bob@file");
    backend.python(
        r#"assert keys() == [KEY, KEY + ".tflock"]
assert get(KEY)["Body"].read() == OLD"#,
    );
}

#[test]
fn a_concurrent_write_stands() {
    let backend = Backend::new();
    let (run, proxy) = backend.upgrade_until(".backup");
    backend.python("put(KEY, b'theirs')");
    proxy.release();
    assert!(!run.succeeds());
    backend.python(
        r#"assert get(KEY)["Body"].read() == b"theirs"
assert unlocked()"#,
    );
    // Its digest is wrong now, and that is not ours to heal.
    backend.upgrade().exits(1).says("does not match its digest");
}

#[test]
fn ctrl_c_releases_the_locks() {
    let backend = Backend::new();
    let (run, _proxy) = backend.upgrade_until("GET /states/app/terraform.tfstate?");
    backend.python("assert not unlocked()");
    kill_process(Pid::from_child(&run.0), Signal::INT).unwrap();
    assert!(!run.succeeds());
    backend.python(
        r#"assert unlocked()
assert get(KEY)["Body"].read() == OLD"#,
    );
}

#[test]
fn a_run_that_died_between_the_put_and_the_digest_is_healed_by_the_next() {
    let backend = Backend::new();
    let (run, proxy) = backend.upgrade_until("\"Digest\"");
    drop(run);
    drop(proxy);
    backend.python(
        r#"assert get(KEY)["Body"].read() != OLD
assert not unlocked()
assert items()[f"states/{KEY}-md5"]["Digest"]["S"] == hashlib.md5(OLD).hexdigest()"#,
    );
    backend.upgrade().exits(0).says("digest-healed");
    backend.python("assert unlocked()");
    backend.terraform_reads_the_upgraded_state();
}

#[test]
fn tags_that_may_not_be_read_are_a_warning() {
    let run = Backend::new().upgrade_denied("?tagging").exits(0);
    run.says("settings-not-kept").says("without the tags");
}

#[test]
fn a_lock_that_is_not_released_is_an_error_with_its_cure() {
    for (denied, cure) in [
        (
            "DELETE /states/",
            "terraform.tfstate.tflock was not released",
        ),
        (".DeleteItem", "terraform force-unlock"),
    ] {
        let backend = Backend::new();
        let run = backend.upgrade_denied(denied).exits(1);
        assert!(run.err.contains(cure), "{}", run.err);
        assert_eq!(run.json()["files"][0]["status"], "upgraded");
        // The other lock is released all the same.
        backend.python(r#"assert (KEY + ".tflock" in keys()) != (f"states/{KEY}" in items())"#);
    }
}

#[test]
fn a_state_whose_digest_is_not_stored_is_not_reported_as_refused() {
    let backend = Backend::new();
    let run = backend
        .upgrade_denied("\"Digest\"")
        .exits(1)
        .says("its digest is not");
    assert_eq!(run.json()["files"][0]["status"], "upgraded");
    backend.upgrade().exits(0);
    backend.terraform_reads_the_upgraded_state();
}

#[test]
fn restore_checks_a_backup_against_its_metadata() {
    let backend = Backend::new();
    backend.upgrade().exits(0);
    backend
        .statemig(&format!("restore {STATE} --dry-run"))
        .exits(0)
        .says(&format!("would be restored from {STATE}.statemig-7.backup"));
    backend.python(
        r#"backup = KEY + ".statemig-7.backup"
put(backup, OLD.replace(b"sdf", b"sdg"), Metadata=get(backup)["Metadata"])"#,
    );
    backend
        .statemig(&format!(
            "restore {STATE} --lock-table locks --backup terraform.tfstate.statemig-7.backup"
        ))
        .exits(1)
        .says("damaged");
    backend.python("assert unlocked()");
}

#[test]
fn a_backup_of_release_0_1_0_restores() {
    const BACKUP: &str = "terraform.tfstate.statemig-7.backup";
    let backend = Backend::new();
    for name in ["terraform.tfstate", BACKUP, "successor.txt"] {
        let bytes = testdata(&format!("written-by-0.1.0/{name}"));
        backend.folder.write(&format!("app/{name}"), bytes);
    }
    backend.python(
        r#"backup, note = KEY + ".statemig-7.backup", open("app/successor.txt").read()
put(backup, open(backup, "rb").read(), Metadata={"statemig-successor": note})
put(KEY, open(KEY, "rb").read().replace(b"10.0.0.0", b"10.1.0.0"))"#,
    );
    let restore = format!("restore {STATE} --no-lock-table");
    backend.statemig(&restore).exits(1).says("--force");
    backend.python(r#"put(KEY, open(KEY, "rb").read())"#);
    backend.statemig(&restore).exits(0);
    backend.python(
        r#"assert get(KEY)["Body"].read() == open(KEY + ".statemig-7.backup", "rb").read()"#,
    );
}

/// The library reads its endpoint from the environment, so the test runs itself again with one.
#[test]
fn the_settings_of_a_root_module_give_its_workspaces() {
    if std::env::var_os("AWS_ENDPOINT_URL").is_none() {
        let backend = Backend::new();
        backend.python(
            r#"for key in ["env:/prod/" + KEY, "env:/prod/" + KEY + ".statemig-7.backup", "env:/test/other.tfstate"]:
    put(key, OLD)"#,
        );
        let this_test = "s3::the_settings_of_a_root_module_give_its_workspaces";
        let mut command = backend
            .folder
            .command(std::env::current_exe().unwrap(), this_test);
        Run::of(command.env("AWS_ENDPOINT_URL", &backend.moto.url), b"")
            .exits(0)
            .says("1 passed");
        return;
    }
    let mut settings = statemig::backend::Settings::of_root_module(".");
    settings.set("bucket", "states");
    settings.set("key", "app/terraform.tfstate");
    let backend = statemig::backend::open("s3", &settings).unwrap();
    let mut workspaces = Vec::new();
    for workspace in backend.workspaces().unwrap() {
        workspaces.push(format!("{} {}", workspace.name, workspace.location));
    }
    assert_eq!(
        workspaces,
        [
            "default s3://states/app/terraform.tfstate",
            "prod s3://states/env:/prod/app/terraform.tfstate"
        ]
    );
}
