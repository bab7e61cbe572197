"""A server for the `http` backend."""

import base64
import hashlib
import json
import secrets
import threading
from collections.abc import Iterator

from .backend import Backend, Era, Settings
from .front import Front, Reply, Request


class Http(Backend):
    """States in memory, at any path, behind basic authentication. A state's address also locks and unlocks it."""

    type = "http"
    endpoint = "http://127.0.0.1:8080"
    username = "terraform"

    def _serve(self) -> Iterator[None]:
        self.password = secrets.token_hex(16)
        self._states: dict[str, bytes] = {}
        self._locks: dict[str, bytes] = {}
        self._mutex = threading.Lock()
        self.front = Front(("127.0.0.1", 8080), self._answer)
        self.environment = {"TF_HTTP_USERNAME": self.username, "TF_HTTP_PASSWORD": self.password}
        yield

    def _answer(self, request: Request) -> Reply:
        credentials = base64.b64encode(f"{self.username}:{self.password}".encode()).decode()
        if request.headers.get("authorization") != f"Basic {credentials}":
            return Reply(401)
        key = request.path.removeprefix("/")
        with self._mutex:
            if request.method in ("GET", "HEAD"):
                return self._get(key)
            if request.method in ("LOCK", "UNLOCK"):
                return self._lock(key, request.body) if request.method == "LOCK" else self._unlock(key, request.body)
            return self._write(key, request)

    def _get(self, key: str) -> Reply:
        if key not in self._states:
            return Reply(404)
        return Reply(200, self._states[key], {"Content-MD5": self._md5(self._states[key])})

    def _lock(self, key: str, record: bytes) -> Reply:
        if key in self._locks:
            return Reply(423, self._locks[key])
        if not self._lock_id(record):
            return Reply(400)
        self._locks[key] = record
        return Reply(200)

    def _unlock(self, key: str, record: bytes) -> Reply:
        # `force-unlock` sends no record.
        if record and key in self._locks and self._lock_id(record) != self._lock_id(self._locks[key]):
            return Reply(409, self._locks[key])
        self._locks.pop(key, None)
        return Reply(200)

    def _write(self, key: str, request: Request) -> Reply:
        if key in self._locks and request.query.get("ID") != self._lock_id(self._locks[key]):
            return Reply(409, self._locks[key])
        if request.method == "DELETE":
            self._states.pop(key, None)
        elif request.headers.get("content-md5") in (None, self._md5(request.body)):
            self._states[key] = request.body
        else:
            return Reply(400)
        return Reply(200)

    @staticmethod
    def _lock_id(record: bytes) -> str | None:
        try:
            return json.loads(record)["ID"]
        except (ValueError, LookupError, TypeError):
            return None

    @staticmethod
    def _md5(content: bytes) -> str:
        return base64.b64encode(hashlib.md5(content).digest()).decode()

    def settings(self, root: str, era: Era) -> Settings:
        addresses = dict.fromkeys(["address", "lock_address", "unlock_address"], f"{self.endpoint}/{root}")
        return {**addresses, "username": self.username, "password": self.password}

    def key(self, root: str, workspace: str = "default") -> str:
        if workspace != "default":
            raise ValueError("the http backend has no workspaces")
        return root

    def url(self, key: str) -> str:
        return f"{self.endpoint}/{key}"

    def keys(self) -> list[str]:
        return list(self._states)

    def read(self, key: str) -> bytes | None:
        return self._states.get(key)

    def put(self, key: str, content: bytes) -> None:
        self._states[key] = content

    def is_locked(self, key: str) -> bool:
        return key in self._locks
