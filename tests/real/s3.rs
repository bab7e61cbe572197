//! S3 and DynamoDB, against moto. Python's boto3, which comes with moto, sets up and looks.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process};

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
        let python =
            std::path::Path::new(&std::env::var("STATEMIG_REF").unwrap()).join("py/bin/python");
        let mut command = self.folder.command(python, "-");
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

    /// Starts an upgrade whose first request that holds these words is kept waiting. Returns once it is.
    fn upgrade_until(&self, words: &'static str) -> (Running, mpsc::Sender<()>) {
        let (listener, upstream) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            self.moto.url.replace("http://", ""),
        );
        let url = format!("http://{}", listener.local_addr().unwrap());
        let ((arrived, has_arrived), (release, released)) =
            (mpsc::channel(), mpsc::channel::<()>());
        let gate = std::sync::Arc::new(std::sync::Mutex::new(Some((arrived, released))));
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let (mut server, gate) = (TcpStream::connect(&upstream).unwrap(), gate.clone());
                let (mut answers, mut back) =
                    (server.try_clone().unwrap(), client.try_clone().unwrap());
                std::thread::spawn(move || {
                    std::io::copy(&mut answers, &mut back)
                        .and(back.shutdown(std::net::Shutdown::Both))
                });
                std::thread::spawn(move || {
                    let mut buffer = [0; 65536];
                    while let Ok(length @ 1..) = client.read(&mut buffer) {
                        let is_it = String::from_utf8_lossy(&buffer[..length]).contains(words);
                        let waits = gate.lock().unwrap().take_if(|_| is_it);
                        let goes_on = waits.is_none_or(|(arrived, released)| {
                            arrived.send(()).is_ok() && released.recv().is_ok()
                        });
                        if !goes_on || server.write_all(&buffer[..length]).is_err() {
                            break;
                        }
                    }
                });
            }
        });
        let run = Running::start(
            self.folder
                .command(BINARY, &format!("upgrade {STATE} --lock-table locks"))
                .env("AWS_ENDPOINT_URL", url),
        );
        has_arrived
            .recv_timeout(std::time::Duration::from_secs(60))
            .unwrap();
        (run, release)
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
        r#"assert keys() == [KEY, KEY + ".statemig-7.backup"] and unlocked() and get(keys()[1])["Body"].read() == OLD
assert all(get(key)["SSEKMSKeyId"] == "the-key" for key in keys())"#,
    );
    backend.terraform_reads_the_upgraded_state();
    backend
        .statemig(&format!("restore {STATE} --lock-table locks"))
        .exits(0);
    backend.python(r#"assert get(KEY)["Body"].read() == OLD and unlocked() and items()[f"states/{KEY}-md5"]["Digest"]["S"] == hashlib.md5(OLD).hexdigest()"#);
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
    backend.python(r#"assert keys() == [KEY] and f"states/{KEY}" in items(); put(KEY + ".tflock", json.dumps({"ID": "2", "Who": "bob@file"}))"#);
    backend
        .statemig(&format!(
            "upgrade {STATE} --no-lock-table --lock-timeout 100ms"
        ))
        .exits(1)
        .says("locked by bob@file");
    backend.python(r#"assert keys() == [KEY, KEY + ".tflock"] and get(KEY)["Body"].read() == OLD"#);
}

#[test]
fn a_concurrent_write_stands() {
    let backend = Backend::new();
    let (run, release) = backend.upgrade_until(".backup");
    backend.python("put(KEY, b'theirs')");
    release.send(()).unwrap();
    assert!(!run.succeeds());
    backend.python(r#"assert get(KEY)["Body"].read() == b"theirs" and unlocked()"#);
    // Its digest is wrong now, and that is not ours to heal.
    backend.upgrade().exits(1).says("does not match its digest");
}

#[test]
fn ctrl_c_releases_the_locks() {
    let backend = Backend::new();
    let (run, _never) = backend.upgrade_until("GET /states/app/terraform.tfstate?");
    backend.python("assert not unlocked()");
    kill_process(Pid::from_child(&run.0), Signal::INT).unwrap();
    assert!(!run.succeeds());
    backend.python(r#"assert unlocked() and get(KEY)["Body"].read() == OLD"#);
}

#[test]
fn a_run_that_died_between_the_put_and_the_digest_is_healed_by_the_next() {
    let backend = Backend::new();
    let (run, never) = backend.upgrade_until("\"Digest\"");
    drop((run, never));
    backend.python(r#"assert get(KEY)["Body"].read() != OLD and not unlocked() and items()[f"states/{KEY}-md5"]["Digest"]["S"] == hashlib.md5(OLD).hexdigest()"#);
    backend.upgrade().exits(0);
    backend.python("assert unlocked()");
    backend.terraform_reads_the_upgraded_state();
}
