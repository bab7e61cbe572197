"""Azure Blob Storage."""

import base64
import email.utils
import hmac
import secrets
from collections.abc import Iterator
from urllib.parse import quote
from xml.etree import ElementTree

from .backend import BUCKET, Backend, Era, Settings, body_if_found, checked
from .front import Front, Reply, Request, send
from .loopback import REF, authority, process

AZURITE = REF / "azurite-3.38.0/node_modules/.bin/azurite-blob"
ACCOUNT = "statemig"
ADDRESS = "127.0.0.2"
# A test that signs in answers for the last two itself.
NAMES = [f"{ACCOUNT}.blob.core.windows.net", "login.microsoftonline.com", "management.azure.com"]


class Azurerm(Backend):
    """Azurite, under the storage account's host name. It checks signatures."""

    type = "azurerm"
    hosts = {ADDRESS: NAMES}
    _PORT = 10000

    def _serve(self) -> Iterator[None]:
        self.access_key = base64.b64encode(secrets.token_bytes(64)).decode()
        command = [AZURITE, "--blobHost", "127.0.0.1", "--blobPort", str(self._PORT), "--inMemoryPersistence"]
        command += ["--disableTelemetry", "--skipApiVersionCheck", "--silent"]
        with process(command, self._PORT, {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{self.access_key}"}):
            checked(self.send_signed(Request("PUT", f"/{BUCKET}?restype=container")))
            tls = authority().server_context(NAMES)
            self.front = Front((ADDRESS, 443), lambda request: send(self._PORT, request), tls)
            self.environment = {"SSL_CERT_FILE": str(authority().file), "ARM_ACCESS_KEY": self.access_key}
            yield

    def send_signed(self, request: Request) -> Reply:
        """Sign with the account key. The request may have `x-ms-` headers only."""
        headers = {**request.headers, "x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2020-04-08"}
        lines = [request.method, "", "", str(len(request.body) or ""), *[""] * 8]
        lines += [f"{name}:{value}" for name, value in sorted(headers.items())]
        lines += [f"/{ACCOUNT}{request.target.partition('?')[0]}"]
        lines += [f"{name}:{value}" for name, value in sorted(request.query.items())]
        signature = hmac.digest(base64.b64decode(self.access_key), "\n".join(lines).encode(), "sha256")
        headers["authorization"] = f"SharedKey {ACCOUNT}:{base64.b64encode(signature).decode()}"
        headers["host"] = NAMES[0]
        return send(self._PORT, Request(request.method, request.target, headers, request.body))

    def settings(self, root: str, era: Era) -> Settings:
        return {"storage_account_name": ACCOUNT, "container_name": BUCKET, "key": self.key(root)}

    def key(self, root: str, workspace: str = "default") -> str:
        return f"{root}.tfstate" if workspace == "default" else f"{root}.tfstateenv:{workspace}"

    def url(self, key: str) -> str:
        return f"azurerm://{ACCOUNT}/{BUCKET}/{key}"

    def keys(self) -> list[str]:
        listing = checked(self.send_signed(Request("GET", f"/{BUCKET}?restype=container&comp=list")))
        return [name.text or "" for name in ElementTree.fromstring(listing.body).iterfind("Blobs/Blob/Name")]

    def read(self, key: str) -> bytes | None:
        return body_if_found(self.send_signed(Request("GET", f"/{BUCKET}/{quote(key)}")))

    def put(self, key: str, content: bytes) -> None:
        checked(self.send_signed(Request("PUT", f"/{BUCKET}/{quote(key)}", {"x-ms-blob-type": "BlockBlob"}, content)))

    def is_locked(self, key: str) -> bool:
        return self.send_signed(Request("HEAD", f"/{BUCKET}/{quote(key)}")).headers.get("x-ms-lease-status") == "locked"
