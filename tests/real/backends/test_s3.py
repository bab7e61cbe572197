"""The s3 backend. `tests/real/s3` has more, of states that are named by their URL."""

import hashlib
import json
from urllib.parse import parse_qs

import contract
import lab
from emulators.backend import BUCKET
from emulators.front import Reply, Request
from emulators.loopback import authority
from emulators.s3 import S3, TABLE
from lab import OLD, Root, is_new_state

READERS = "http://acs.amazonaws.com/groups/global/AuthenticatedUsers"
KMS = {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": "the-key"}
BACKUP = ".statemig-7.backup"


class S3Backend(contract.Contract, contract.Searchable, lab.BackendCase):
    emulator = S3

    def url_flags(self, root: Root) -> list[str]:
        return ["--lock-table", TABLE]

    def is_release(self, request: Request) -> bool:
        return request.headers.get("x-amz-target", "").endswith("DeleteItem")

    def check_is_finished(self, root: Root, new: bytes) -> None:
        super().check_is_finished(root, new)
        self.assertEqual(self.backend.item(f"{root.key}-md5")["Digest"], hashlib.md5(new).hexdigest())

    def protection(self, key: str) -> tuple[str | None, bool, list]:
        """The KMS key of an object, whether READERS may read it, and its tags."""
        place = {"Bucket": BUCKET, "Key": key}
        grants = self.backend.objects.get_object_acl(**place)["Grants"]
        return (
            self.backend.objects.head_object(**place).get("SSEKMSKeyId"),
            any(grant["Grantee"].get("URI") == READERS for grant in grants),
            self.backend.objects.get_object_tagging(**place)["TagSet"],
        )

    def protected_root(self) -> Root:
        root = Root(self.backend)
        self.backend.put(root.key, OLD, ACL="authenticated-read", Tagging="team=a%20b", **KMS)
        return root

    def write_of(self, root: Root) -> Request:
        return next(filter(is_new_state, self.requests_of(root)))

    def test_a_silent_server_stops_no_other_state(self) -> None:
        self.check_a_silent_server_stops_no_other_state()

    def test_a_table_with_no_digest_stops_us_unless_the_backend_names_it(self) -> None:
        self.backend.create_table("other")
        root = self.root()
        for flags in (["--dry-run"], []):
            root.statemig("upgrade", root.url, "--lock-table", "other", *flags).exits(1).says("may not be the table")
        self.assertEqual(root.stored(), OLD)
        self.assertIsNone(self.backend.item(root.key, "other"))
        root.statemig("upgrade", root.url, "--backend-config", "dynamodb_table=other").exits(0)

        for inputs in ([".", "--remote"], [".", "URL"]):
            root = Root(self.backend)
            self.backend.put(root.key, OLD, table=None)
            root.statemig("upgrade", *[word.replace("URL", root.url) for word in inputs], "--lock-table", "other").exits(0)
            self.check_is_finished(root, root.stored())

    def test_a_blank_digest_is_ignored_and_a_healed_one_is_reported(self) -> None:
        root = self.root()
        self.backend.put_item(f"{root.key}-md5", Digest="")
        self.assertNotIn("digest-healed", root.upgrade().exits(0).codes())
        self.backend.put_item(f"{root.key}-md5", Digest=hashlib.md5(OLD).hexdigest())
        root.upgrade("--check").exits(2).says("Terraform refuses it")
        self.assertIn("digest-healed", root.upgrade().exits(0).codes())
        self.check_is_finished(root, root.stored())

    def test_the_lock_file_is_always_respected_but_taken_only_where_it_is_used(self) -> None:
        for uses_it in (False, True):
            root = self.root(use_lockfile=uses_it)
            self.backend.put(f"{root.key}.tflock", json.dumps({"ID": "1", "Who": "ann"}).encode(), table=None)
            root.upgrade().exits(1).says("locked by ann")
            root = self.root(use_lockfile=uses_it)
            root.upgrade().exits(0)
            puts = [r for r in self.requests_of(root) if r.method == "PUT" and r.path.endswith(".tflock")]
            self.assertEqual(len(puts), int(uses_it))

    def test_the_policy_for_a_lock_table_needs_only_the_backup_added(self) -> None:
        root = self.root()

        def legacy_policy(request, forward):
            is_denied = request.method == "DELETE" or request.path.endswith(".tflock")
            is_denied |= "acl" in request.query or "tagging" in request.query
            return Reply(403) if is_denied else forward(request)

        with self.hooked(legacy_policy):
            self.assertEqual(root.upgrade().exits(0).codes().count("settings-not-kept"), 2)
        self.check_is_finished(root, root.stored())

    def test_the_key_the_acl_and_the_tags_are_kept_in_place_and_in_a_copy(self) -> None:
        root = self.protected_root()
        expected = ("the-key", True, [{"Key": "team", "Value": "a b"}])
        copy = f"{root.name}/copy.tfstate"
        root.statemig("upgrade", root.url, "--out", self.backend.url(copy), "--no-lock-table").exits(0)
        self.assertNotIn("settings-not-kept", root.upgrade().exits(0).codes())
        for key in (root.key, root.key + BACKUP, copy):
            self.assertEqual(self.protection(key), expected, key)

    def test_tags_that_we_may_not_write_are_reported_and_the_acl_is_still_kept(self) -> None:
        root = self.protected_root()
        with self.hooked(lambda request, forward: Reply(403) if "x-amz-tagging" in request.headers else forward(request)):
            self.assertIn("settings-not-kept", root.upgrade().exits(0).says("without the tags").codes())
        self.assertEqual(self.protection(root.key), ("the-key", True, []))

    def test_the_settings_for_a_write_are_honoured(self) -> None:
        names = ("x-amz-acl", "x-amz-server-side-encryption", "x-amz-server-side-encryption-aws-kms-key-id")
        for settings, expected in [
            ({"acl": "bucket-owner-full-control"}, ("bucket-owner-full-control", None, None)),
            ({"encrypt": True}, (None, "AES256", None)),
            ({"encrypt": "true", "kms_key_id": "set"}, (None, "aws:kms", "set")),
            ({"kms_key_id": "set"}, (None, None, None)),
        ]:
            root = self.root(**settings)
            root.upgrade().exits(0)
            self.assertEqual(tuple(map(self.write_of(root).headers.get, names)), expected, settings)
        for skips in (False, True):
            root = self.root(skip_s3_checksum=skips)
            root.upgrade().exits(0)
            self.assertEqual(any("checksum" in name for name in self.write_of(root).headers), not skips)

    def test_endpoints_and_credentials_are_taken_under_old_and_new_names(self) -> None:
        role = "arn:aws:iam::123456789012:role/state"
        endpoint = self.backend.endpoint
        old = {"shared_credentials_file": "keys", "role_arn": role, "sts_endpoint": endpoint}
        old |= {"dynamodb_table": None, "lock_table": TABLE}
        new = {"shared_credentials_files": ["keys"], "assume_role": {"role_arn": role}}
        new |= {"endpoints": dict.fromkeys(["s3", "dynamodb", "sts"], endpoint)}
        for era, settings in (("old", old), ("new", new)):
            root = self.root(profile="ops", **settings)
            root.configure(era)
            (root.folder / "keys").write_text("[ops]\naws_access_key_id = OPSKEY\naws_secret_access_key = hunter2\n")
            asked = len(self.backend.front.requests)
            root.upgrade(AWS_ENDPOINT_URL=f"{endpoint}/unused").exits(0).hides("hunter2")
            self.assertEqual([r.target for r in self.backend.front.requests[asked:] if "/unused" in r.target], [])
            self.check_is_finished(root, root.stored())
            sts = self.backend.front.requests[asked]
            self.assertEqual(parse_qs(sts.body.decode())["RoleArn"], [role])
            self.assertIn("Credential=OPSKEY/", sts.headers["authorization"])
            self.assertIn("x-amz-security-token", self.write_of(root).headers)

    def test_another_workspace_prefix_is_followed_and_a_denied_listing_is_a_warning(self) -> None:
        root = self.root(workspace_key_prefix="spaces")
        self.backend.put(f"spaces/prod/{root.key}", OLD)
        self.assertEqual(root.upgrade("--check").exits(2).statuses(), ["pending"] * 2)
        with self.hooked(lambda request, forward: Reply(403) if "prefix=spaces" in request.target else forward(request)):
            root.upgrade("--dry-run", "--fail-on", "warning").exits(2).says("any workspaces under")

    def test_tls_trusts_what_terraform_trusts(self) -> None:
        root = self.root(endpoints={"s3": "https://localhost:8443"})
        with self.tls_front(authority().server_context(["localhost"])):
            self.check_the_system_s_authorities_are_trusted_beside_ssl_cert_file(root)
            root.upgrade("--check", AWS_CA_BUNDLE=str(authority().file)).exits(2)
            root.upgrade("--check", AWS_CA_BUNDLE="main.tf").exits(1).says("no list of certificates")

    def test_a_missing_bucket_or_table_or_profile_is_an_error(self) -> None:
        self.root(bucket="missing").upgrade().exits(1).says("NoSuchBucket")
        self.root(dynamodb_table="missing").upgrade().exits(1).says("lock table missing").hides("not released")
        self.root(profile="missing").upgrade().exits(1).says("give credentials")
