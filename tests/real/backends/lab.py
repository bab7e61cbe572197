"""Root modules on an emulator, and the real programs to run in them."""

import contextlib
import itertools
import json
import os
import platform
import ssl
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from emulators.backend import Backend, Era
from emulators.front import Front, Hook, Request, pass_on
from emulators.loopback import REF, Authority, authority, resolve_only, scratch

STATEMIG = os.environ["STATEMIG"]
OLD_TERRAFORM = REF / "bin/terraform-0.11.14"
TERRAFORM = REF / "bin/terraform-1.15.5"
RESOURCE = 'resource "null_resource" "x" {\n  triggers = {\n    name = "${terraform.workspace}"\n  }\n}\n'

NUMBERS = itertools.count()


def old_state(padding: str = "") -> bytes:
    """A state as Terraform 0.11 leaves it for RESOURCE, in the default workspace."""
    attributes = {"id": "1", "triggers.%": "1", "triggers.name": "default"}
    resource = {"type": "null_resource", "primary": {"id": "1", "attributes": attributes}, "provider": "provider.null"}
    outputs = {"padding": {"type": "string", "value": padding}} if padding else {}
    module = {"path": ["root"], "outputs": outputs, "resources": {"null_resource.x": resource}}
    state = {"version": 3, "terraform_version": "0.11.14", "serial": 7, "lineage": "l", "modules": [module]}
    return json.dumps(state, indent=2).encode()


OLD = old_state()


def plugins() -> Path:
    """A folder with the null provider, laid out for both releases of Terraform."""
    folder = scratch() / "plugins"
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    today = folder / f"registry.terraform.io/hashicorp/null/3.3.0/linux_{architecture}"
    if not today.exists():
        today.mkdir(parents=True)
        (today / "terraform-provider-null_v3.3.0").symlink_to(REF / "bin/null-3.3.0")
        (folder / "terraform-provider-null_v2.1.2").symlink_to(REF / "bin/null-2.1.2")
    return folder


class Run:
    """A finished run."""

    def __init__(self, command: list[str | Path], folder: Path, environment: dict[str, str | None]) -> None:
        """A variable whose value is None is left out."""
        variables = {name: value for name, value in {**os.environ, **environment}.items() if value is not None}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=300)
        self.status = done.returncode
        self.out = done.stdout
        self.text = " ".join(f"{done.stdout} {done.stderr}".split())

    def exits(self, status: int) -> "Run":
        assert self.status == status, f"exit status {self.status}, not {status}: {self.text}"
        return self

    def says(self, words: str) -> "Run":
        assert words in self.text, f"no {words!r} in: {self.text}"
        return self

    def hides(self, secret: str) -> "Run":
        assert secret not in self.text, f"{secret!r} is in: {self.text}"
        return self

    def files(self) -> list[dict]:
        return json.loads(self.out)["files"]

    def statuses(self) -> list[str]:
        return [file["status"] for file in self.files()]

    def codes(self) -> list[str]:
        return [finding["code"] for file in self.files() for finding in file["findings"]]


class Root:
    """A root module with a name of its own, and so with its own keys in the backend."""

    def __init__(self, backend: Backend, parent: Path | None = None, **settings: object) -> None:
        """A setting whose value is None is left out."""
        self.backend = backend
        self.name = f"root{next(NUMBERS):04}"
        self.folder = (parent or Path(tempfile.mkdtemp(dir=scratch()))) / self.name
        self.folder.mkdir(parents=True)
        self.key = backend.key(self.name)
        self.url = backend.url(self.key)
        self.settings = settings
        self.configure("new")

    def configure(self, era: Era, body: str = RESOURCE) -> None:
        settings = {**self.backend.settings(self.name, era), **self.settings}
        lines = [f"    {name} = {json.dumps(value)}\n" for name, value in settings.items() if value is not None]
        block = f'terraform {{\n  backend "{self.backend.type}" {{\n{"".join(lines)}  }}\n}}\n'
        (self.folder / "main.tf").write_text(block + body)

    def statemig(self, *arguments: str, **environment: str | None) -> Run:
        return Run([STATEMIG, *arguments], self.folder, environment)

    def upgrade(self, *flags: str, **environment: str | None) -> Run:
        return self.statemig("upgrade", ".", "--remote", "--format", "json", *flags, **environment)

    def terraform(self, *arguments: str, release: Path = TERRAFORM, **environment: str) -> Run:
        return Run([release, *arguments], self.folder, {"TF_CLI_ARGS": "-no-color", **environment})

    def init(self, release: Path = TERRAFORM) -> None:
        self.terraform("init", "-reconfigure", f"-plugin-dir={plugins()}", release=release).exits(0)

    def plans_nothing(self, workspace: str = "default") -> None:
        self.terraform("plan", "-detailed-exitcode", TF_WORKSPACE=workspace).exits(0)

    def stored(self) -> bytes | None:
        return self.backend.read(self.key)

    def is_concerned(self, request: Request) -> bool:
        return self.name in request.target or self.name.encode() in request.body


def is_new_state(request: Request) -> bool:
    """Whether a request carries a state of format 4."""
    return b'"version": 4' in request.body


class BackendCase(unittest.TestCase):
    """Tests that share one emulator."""

    emulator: type[Backend]
    backend: Backend

    @classmethod
    def setUpClass(cls) -> None:
        resolve_only(cls.emulator.hosts)
        cls.backend = cls.enterClassContext(cls.emulator())

    def root(self, parent: Path | None = None, **settings: object) -> Root:
        """A root module whose default workspace has the state OLD."""
        root = Root(self.backend, parent, **settings)
        self.backend.put(root.key, OLD)
        return root

    @contextlib.contextmanager
    def hooked(self, hook: Hook) -> Iterator[None]:
        self.backend.front.hook = hook
        try:
            yield
        finally:
            self.backend.front.hook = pass_on

    def tls_front(self, context: ssl.SSLContext) -> contextlib.AbstractContextManager[Front]:
        """The emulator once more, at https://localhost:8443."""
        return Front(("127.0.0.1", 8443), self.backend.front.responder, context).running()

    def check_the_system_s_authorities_are_trusted_beside_ssl_cert_file(self, root: Root) -> None:
        """The root module's server must have its certificate from `authority()`."""
        other = Authority("other").file
        system = Path(tempfile.mkdtemp(dir=scratch()))
        root.upgrade("--check", SSL_CERT_FILE=str(other)).exits(1).says("certificate")
        root.upgrade("--check", SSL_CERT_FILE=str(authority().file)).exits(2)
        (system / "tests.pem").write_bytes(authority().file.read_bytes())
        subprocess.run(["mount", "--bind", system, "/etc/ssl/certs"], check=True)
        try:
            root.upgrade("--check", SSL_CERT_FILE=str(other)).exits(2)
        finally:
            subprocess.run(["umount", "/etc/ssl/certs"], check=True)

    def requests_of(self, root: Root) -> list[Request]:
        return [request for request in self.backend.front.requests if root.is_concerned(request)]
