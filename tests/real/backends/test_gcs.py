"""The gcs backend."""

import base64
import hashlib
import json

import contract
import lab
from emulators.backend import JSON
from emulators.front import Reply
from emulators.gcs import Gcs
from lab import OLD, Root


class GcsBackend(contract.Contract, contract.Searchable, lab.BackendCase):
    emulator = Gcs

    def uploads_of(self, root: Root) -> dict:
        """By the end of the object's name."""
        uploads = [request for request in self.requests_of(root) if request.method == "POST"]
        return {request.query["name"].rpartition(".")[2]: request for request in uploads}

    def test_the_old_setting_path_names_the_default_state(self) -> None:
        root = Root(self.backend, prefix=None)
        root.settings["path"] = f"{root.name}/own.tfstate"
        root.configure("old")
        self.backend.put(f"{root.name}/own.tfstate", OLD)
        self.assertEqual(root.upgrade().exits(0).statuses(), ["upgraded"])
        self.assertEqual(self.uploads_of(root)["tflock"].query["name"], f"{root.name}/own.tflock")

    def test_a_customer_key_covers_the_state_and_the_backup_but_not_the_lock(self) -> None:
        key = bytes(range(32))
        root = self.root(encryption_key=base64.b64encode(key).decode())
        root.upgrade().exits(0)
        digests = {end: r.headers.get("x-goog-encryption-key-sha256") for end, r in self.uploads_of(root).items()}
        digest = base64.b64encode(hashlib.sha256(key).digest()).decode()
        self.assertEqual(digests, {"tflock": None, "backup": digest, "tfstate": digest})

    def test_the_kms_key_of_the_object_is_kept(self) -> None:
        root = self.root()

        def under_kms(request, forward):
            reply = forward(request)
            if request.method == "GET" and request.target.endswith(".tfstate") and reply.status == 200:
                description = {**json.loads(reply.body), "kmsKeyName": "keys/k/cryptoKeyVersions/3"}
                return Reply(200, json.dumps(description).encode(), JSON)
            return reply

        with self.hooked(under_kms):
            root.upgrade().exits(0)
        keys = {end: request.query.get("kmsKeyName") for end, request in self.uploads_of(root).items()}
        self.assertEqual(keys, {"tflock": None, "backup": "keys/k", "tfstate": "keys/k"})

    def test_each_source_of_credentials_gives_its_token(self) -> None:
        def grant(request, forward):
            if request.path.endswith(":generateAccessToken"):
                token = {"accessToken": "impersonated", "expireTime": "2099-01-01T00:00:00Z"}
                return Reply(200, json.dumps(token).encode(), JSON)
            return forward(request)

        for settings, variables, token in [
            ({"access_token": "given"}, {}, "given"),
            ({}, {"GOOGLE_CREDENTIALS": None}, "made-up"),
            ({"impersonate_service_account": "state@p.iam.gserviceaccount.com"}, {}, "impersonated"),
        ]:
            root = self.root(**settings)
            with self.hooked(grant):
                root.upgrade("--check", **variables).exits(2)
            self.assertEqual({r.headers["authorization"] for r in self.requests_of(root)}, {f"Bearer {token}"})

    def test_credentials_that_cannot_be_used_are_an_error_and_are_not_shown(self) -> None:
        root = self.root()
        for credentials in ('{"type": "service_account", "private_key": ["hunter2"]}', "hunter2"):
            run = root.upgrade(GOOGLE_CREDENTIALS=credentials).exits(1).says("GOOGLE_CREDENTIALS").hides("hunter2")
            self.assertEqual(run.statuses(), ["not-reached"])

    def test_a_missing_bucket_is_an_error(self) -> None:
        self.assertEqual(self.root(bucket="missing").upgrade().exits(1).says("bucket").statuses(), ["not-reached"])
