"""Consul."""

import json
from collections.abc import Iterator
from urllib.parse import quote

from .backend import BUCKET, Backend, Era, Settings, body_if_found, checked
from .front import Front, Request, send
from .loopback import REF, process, wait_until

CONSUL = REF / "bin/consul-server"


class Consul(Backend):
    """A real Consul agent."""

    type = "consul"
    address = "127.0.0.1:8500"
    _PORT = 18500

    def _serve(self) -> Iterator[None]:
        command = [CONSUL, "agent", "-dev", "-bind", "127.0.0.1", "-http-port", str(self._PORT), "-node", "tests"]
        with process([*command, "-log-level", "warn", "-hcl", "disable_update_check = true"], self._PORT):
            wait_until(self._can_make_sessions, "Consul to register its node")
            self.front = Front(("127.0.0.1", 8500), lambda request: send(self._PORT, request))
            self.environment = {"CONSUL_HTTP_ADDR": self.address}
            yield

    def _can_make_sessions(self) -> bool:
        return b'"passing"' in send(self._PORT, Request("GET", "/v1/health/node/tests")).body

    def settings(self, root: str, era: Era) -> Settings:
        return {"address": self.address, "path": self.key(root)}

    def key(self, root: str, workspace: str = "default") -> str:
        return f"{BUCKET}/{root}" if workspace == "default" else f"{BUCKET}/{root}-env:{workspace}"

    def url(self, key: str) -> str:
        return f"consul://{self.address}/{key}"

    def keys(self) -> list[str]:
        return json.loads(body_if_found(send(self._PORT, Request("GET", "/v1/kv/?keys"))) or "[]")

    def read(self, key: str) -> bytes | None:
        return body_if_found(send(self._PORT, Request("GET", f"/v1/kv/{quote(key)}?raw")))

    def put(self, key: str, content: bytes) -> None:
        checked(send(self._PORT, Request("PUT", f"/v1/kv/{quote(key)}", body=content)))

    def is_locked(self, key: str) -> bool:
        found = body_if_found(send(self._PORT, Request("GET", f"/v1/kv/{quote(key)}/.lock")))
        return bool(found and json.loads(found)[0].get("Session"))
