"""Google Cloud Storage, and Google's token endpoint."""

import json
import threading
from collections.abc import Iterator
from urllib.parse import quote

from .backend import BUCKET, JSON, Backend, Era, Settings, body_if_found, checked
from .front import Front, Reply, Request, send
from .loopback import REF, authority, key_pem, new_key, process, scratch

FAKE_GCS = REF / "bin/fake-gcs-server"
ADDRESS = "127.0.0.3"
NAMES = [
    "storage.googleapis.com",
    "www.googleapis.com",
    "oauth2.googleapis.com",
    "accounts.google.com",
    "iamcredentials.googleapis.com",
]


class Gcs(Backend):
    """fake-gcs-server, under Google's host names."""

    type = "gcs"
    hosts = {ADDRESS: NAMES}
    _PORT = 14443
    _OBJECTS = f"/storage/v1/b/{BUCKET}/o"

    def _serve(self) -> Iterator[None]:
        command = [FAKE_GCS, "-scheme", "http", "-host", "127.0.0.1", "-port", str(self._PORT), "-backend", "memory"]
        with process([*command, "-public-host", NAMES[0], "-external-url", f"https://{NAMES[0]}"], self._PORT):
            checked(send(self._PORT, Request("POST", "/storage/v1/b", JSON, json.dumps({"name": BUCKET}).encode())))
            self._writing = threading.Lock()
            self.front = Front((ADDRESS, 443), self._answer, authority().server_context(NAMES))
            account = self._service_account()
            self.environment = {
                "SSL_CERT_FILE": str(authority().file),
                "GOOGLE_APPLICATION_CREDENTIALS": account,
                "GOOGLE_CREDENTIALS": account,
                # A client that looks for Google's metadata server asks the emulator, which knows nothing.
                "GCE_METADATA_HOST": f"127.0.0.1:{self._PORT}",
            }
            yield

    @staticmethod
    def _service_account() -> str:
        account = {
            "type": "service_account",
            "project_id": "statemig",
            "private_key_id": "1",
            "private_key": key_pem(new_key()).decode(),
            "client_email": "tests@statemig.test",
            "client_id": "1",
            "token_uri": "https://oauth2.googleapis.com/token",
        }
        file = scratch() / "service-account.json"
        file.write_text(json.dumps(account))
        return str(file)

    def _answer(self, request: Request) -> Reply:
        if request.path.endswith("/token"):
            token = {"access_token": "made-up", "token_type": "Bearer", "expires_in": 3600}
            return Reply(200, json.dumps(token).encode(), JSON)
        if request.method in ("GET", "HEAD"):
            return send(self._PORT, request)
        with self._writing:
            if self._has_wrong_generation(request):
                error = {"code": 412, "message": "Precondition Failed", "errors": [{"reason": "conditionNotMet"}]}
                return Reply(412, json.dumps({"error": error}).encode(), JSON)
            return send(self._PORT, request)

    def _has_wrong_generation(self, request: Request) -> bool:
        """The emulator checks a multipart upload. Google checks a simple upload and a delete as well."""
        wanted = request.query.get("ifGenerationMatch")
        if wanted is None:
            return False
        if request.method == "DELETE":
            generation = self._generation(request.path.partition("/o/")[2])
            return generation not in ("0", wanted)
        return request.query.get("uploadType") == "media" and self._generation(request.query["name"]) != wanted

    def _generation(self, key: str) -> str:
        found = body_if_found(send(self._PORT, Request("GET", f"{self._OBJECTS}/{quote(key, safe='')}")))
        return json.loads(found)["generation"] if found else "0"

    def settings(self, root: str, era: Era) -> Settings:
        return {"bucket": BUCKET, "prefix": root}

    def key(self, root: str, workspace: str = "default") -> str:
        return f"{root}/{workspace}.tfstate"

    def url(self, key: str) -> str:
        return f"gs://{BUCKET}/{key}"

    def keys(self) -> list[str]:
        listing = json.loads(checked(send(self._PORT, Request("GET", self._OBJECTS))).body)
        return [entry["name"] for entry in listing.get("items", [])]

    def read(self, key: str) -> bytes | None:
        return body_if_found(send(self._PORT, Request("GET", f"{self._OBJECTS}/{quote(key, safe='')}?alt=media")))

    def put(self, key: str, content: bytes) -> None:
        target = f"/upload{self._OBJECTS}?uploadType=media&name={quote(key, safe='')}"
        checked(send(self._PORT, Request("POST", target, JSON, content)))

    def is_locked(self, key: str) -> bool:
        return self.read(key.removesuffix(".tfstate") + ".tflock") is not None
