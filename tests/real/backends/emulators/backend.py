"""What every emulator offers a test."""

import abc
import contextlib
import os
from collections.abc import Iterator
from typing import Literal, Self
from unittest import mock

from .front import Front, Reply

BUCKET = "states"  # Also the Azure container.
JSON = {"content-type": "application/json"}

Era = Literal["old", "new"]  # Terraform 0.11.14, or 1.15.5.
Settings = dict[str, object]


class Backend(abc.ABC):
    """While it is entered, the emulator runs, and the environment has what clients need to reach it.

    Clients go through `front`. The methods here go round it, so they are not recorded and meet no fault.
    """

    type: str
    hosts: dict[str, list[str]] = {}  # The names that it answers to, by address.
    front: Front
    environment: dict[str, str]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(contextlib.contextmanager(self._serve)())
            stack.enter_context(self.front.running())
            stack.enter_context(mock.patch.dict(os.environ, self.environment))
            self._running = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._running.close()

    @abc.abstractmethod
    def _serve(self) -> Iterator[None]:
        """Start the emulator, set `front` and `environment`, yield, and stop it."""

    @abc.abstractmethod
    def settings(self, root: str, era: Era) -> Settings:
        """The content of the `backend` block, for a root module of this name."""

    @abc.abstractmethod
    def key(self, root: str, workspace: str = "default") -> str:
        """Where those settings put a workspace's state."""

    @abc.abstractmethod
    def url(self, key: str) -> str:
        """How statemig names the state at this key."""

    @abc.abstractmethod
    def keys(self) -> list[str]:
        """Everything that is stored: states, backups and lock files."""

    @abc.abstractmethod
    def read(self, key: str) -> bytes | None:
        """The bytes as they are stored, so neither unzipped nor joined."""

    @abc.abstractmethod
    def put(self, key: str, content: bytes) -> None:
        """Store these bytes, and take no lock."""

    @abc.abstractmethod
    def is_locked(self, key: str) -> bool:
        """Whether Terraform would find this state locked."""


def checked(reply: Reply) -> Reply:
    if reply.status >= 300:
        raise RuntimeError(f"the emulator answered {reply.status}: {reply.body[:300]!r}")
    return reply


def body_if_found(reply: Reply) -> bytes | None:
    return None if reply.status == 404 else checked(reply).body
