"""A private network for test servers: loopback only, with its own host names and certificates."""

import contextlib
import datetime
import functools
import os
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

REF = Path(os.environ["STATEMIG_REF"])


def resolve_only(hosts: dict[str, list[str]]) -> None:
    """Resolve these names alone, to their addresses. The program must have a network and mounts of its own."""
    links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, text=True, check=True)
    if len(links.stdout.splitlines()) != 1 or "STATEMIG_OWN_MOUNTS" not in os.environ:
        raise SystemExit("run these tests through cargo, under tools/offline")
    lines = [f"{address} {' '.join(names)}\n" for address, names in hosts.items()]
    cover("/etc/hosts", "".join([f"127.0.0.1 localhost {socket.gethostname()}\n", *lines]))
    cover("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")


def cover(target: str, text: str) -> None:
    """Hide a file behind this text, in this mount namespace."""
    source = scratch() / Path(target).name
    source.write_text(text)
    subprocess.run(["mount", "--bind", source, target], check=True)


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


def scratch() -> Path:
    """A folder that goes when the program ends."""
    return Path(_scratch().name)


def new_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def key_pem(key: rsa.RSAPrivateKey) -> bytes:
    pkcs8 = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, pkcs8, serialization.NoEncryption())


class Authority:
    """A certificate authority for one run. Its key never leaves memory."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.key = new_key()
        self.file = scratch() / f"{name}.pem"
        self.file.write_bytes(self._sign(self.name, self.key, [x509.BasicConstraints(ca=True, path_length=0)]))

    def server_context(self, names: list[str]) -> ssl.SSLContext:
        key = new_key()
        extensions = [
            x509.BasicConstraints(ca=False, path_length=None),
            x509.SubjectAlternativeName([x509.DNSName(name) for name in names]),
            x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]),
        ]
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.NamedTemporaryFile(dir=scratch(), buffering=0) as chain:
            chain.write(key_pem(key) + self._sign(names[0], key, extensions))
            context.load_cert_chain(chain.name)
        return context

    def client_identity(self) -> tuple[str, str]:
        """A certificate and its key, in PEM."""
        key = new_key()
        extensions = [x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])]
        return self._sign("client", key, extensions).decode(), key_pem(key).decode()

    def _sign(self, subject: str, key: rsa.RSAPrivateKey, extensions: list[x509.ExtensionType]) -> bytes:
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={self.name}"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={subject}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - datetime.timedelta(days=1),
            not_valid_after=now + datetime.timedelta(days=7),
        )
        identifiers = [
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()),
        ]
        for extension in [*extensions, *identifiers]:
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


@functools.cache
def authority() -> Authority:
    return Authority("tests")


@contextlib.contextmanager
def process(command: list[str | Path], port: int, environment: dict[str, str] | None = None) -> Iterator[None]:
    """Run a server for as long as the block lasts, which begins once the server listens. It dies with its parent."""
    if not Path(command[0]).exists():
        raise SystemExit(f"{command[0]} is missing: .ci/run installs it")
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command],
            cwd=scratch(),
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            wait_until(lambda: server.poll() is not None or listens(port), f"{command[0]} to listen")
            if server.poll() is not None:
                log.seek(0)
                raise SystemExit(f"{command[0]} stopped: {log.read().decode(errors='replace')[-1000:]}")
            yield
        finally:
            server.kill()
            server.wait()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], bool], what: str, seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"waited {seconds} s for {what}")
        time.sleep(0.05)
