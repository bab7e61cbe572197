"""The azurerm backend."""

import base64
import json
from urllib.parse import parse_qs

import contract
import lab
from emulators.azurerm import Azurerm
from emulators.backend import BUCKET, JSON, checked
from emulators.front import Reply, Request
from lab import OLD, Root

PRINCIPAL = {"ARM_ACCESS_KEY": None, "ARM_TENANT_ID": "tenant", "ARM_SUBSCRIPTION_ID": "subscription"}


class AzurermBackend(contract.Contract, contract.Searchable, lab.BackendCase):
    emulator = Azurerm

    def is_release(self, request: Request) -> bool:
        return request.headers.get("x-ms-lease-action") == "release"

    def write_around_the_lock(self, root: Root, content: bytes) -> None:
        headers = {"x-ms-lease-action": "break", "x-ms-lease-break-period": "0"}
        checked(self.backend.send_signed(Request("PUT", f"/{BUCKET}/{root.key}?comp=lease", headers)))
        self.backend.put(root.key, content)

    def sign_in(self, request: Request, forward) -> Reply:
        """Entra ID gives the scope back as the token, and Resource Manager gives the key for its own."""
        if request.headers["host"] == "login.microsoftonline.com":
            form = parse_qs(request.body.decode())
            if request.path != "/tenant/oauth2/v2.0/token" or form["client_id"] != ["app"]:
                return Reply(400)
            if form.get("client_secret", form.get("client_assertion")) != ["right"]:
                return Reply(401, request.body)
            return Reply(200, json.dumps({"access_token": form["scope"][0], "expires_in": 3600}).encode(), JSON)
        if request.headers["host"] == "management.azure.com":
            is_right = request.path.startswith("/subscriptions/subscription/resourceGroups/group/")
            if not is_right or request.headers["authorization"] != "Bearer https://management.azure.com/.default":
                return Reply(403)
            return Reply(200, json.dumps({"keys": [{"value": self.backend.access_key}]}).encode(), JSON)
        return forward(request)

    def test_the_metadata_of_the_blob_is_kept_and_the_record_of_the_lock_is_not(self) -> None:
        root = Root(self.backend, snapshot=True)
        headers = {"x-ms-blob-type": "BlockBlob", "x-ms-meta-team": "platform"}
        checked(self.backend.send_signed(Request("PUT", f"/{BUCKET}/{root.key}", headers, OLD)))
        root.upgrade().exits(0)
        stored = self.backend.send_signed(Request("HEAD", f"/{BUCKET}/{root.key}")).headers
        self.assertEqual({k: v for k, v in stored.items() if "-meta-" in k}, {"x-ms-meta-team": "platform"})
        self.assertEqual([r.query.get("comp") for r in self.requests_of(root)].count("snapshot"), 1)

    def test_a_service_principal_fetches_the_key_under_the_old_names_too(self) -> None:
        for settings in (
            {"arm_client_id": "app", "arm_client_secret": "right"},
            {"client_id": "app", "client_secret": "right"},
            {"client_id": "app", "use_oidc": True, "oidc_token": "right"},
        ):
            root = self.root(resource_group_name="group", **settings)
            with self.hooked(self.sign_in):
                self.assertEqual(root.upgrade(**PRINCIPAL).exits(0).statuses(), ["upgraded"])

    def test_a_token_of_entra_id_or_a_sas_token_goes_to_the_storage_account(self) -> None:
        """Azurite takes neither as it is set up, so this goes only as far as the first request."""
        root = self.root(use_azuread_auth=True, client_id="app", client_secret="right")
        with self.hooked(self.sign_in):
            root.upgrade(**PRINCIPAL).exits(1)
        self.assertEqual(self.requests_of(root)[0].headers["authorization"], "Bearer https://storage.azure.com/.default")

        root = self.root(sas_token="?sv=2020-04-08&sig=hunter2")
        root.upgrade(ARM_ACCESS_KEY=None).exits(1).hides("hunter2")
        self.assertEqual(self.requests_of(root)[0].query["sig"], "hunter2")

    def test_wrong_credentials_are_an_error_and_are_not_shown(self) -> None:
        key = base64.b64encode(b"hunter2" * 9).decode()
        self.root().upgrade(ARM_ACCESS_KEY=key).exits(1).says("403").hides(key)
        with self.hooked(self.sign_in):
            root = self.root(resource_group_name="group", client_id="app", client_secret="hunter2")
            root.upgrade(**PRINCIPAL).exits(1).says("no credentials could be had").hides("hunter2")

    def test_a_missing_container_is_an_error(self) -> None:
        run = self.root(container_name="missing").upgrade().exits(1).says("container")
        self.assertEqual(run.statuses(), ["not-reached"])
