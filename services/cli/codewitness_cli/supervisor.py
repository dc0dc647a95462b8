"""Keeps the child processes of `codewitness serve` running."""

from __future__ import annotations

import logging
import subprocess
import threading
import time
from collections.abc import Sequence
from typing import Self

from codewitness.runtime.processes import start_python
from codewitness.settings import Settings

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5


class Supervisor:
    """Starts each `codewitness` command, and starts it again whenever it ends."""

    def __init__(self, settings: Settings, commands: Sequence[Sequence[str]]) -> None:
        self._commands = commands
        self._variables = settings.as_environment()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._children: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        self._children = [self._start(command) for command in self._commands]
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        """A job that does not end within the grace is taken up again at the next start."""
        self._stopping.set()
        self._watcher.join()
        for child in self._children:
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._children:
            try:
                child.wait(timeout=max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def _start(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        return start_python(
            "codewitness_cli",
            *command,
            variables=self._variables,
            errors=None,
            output=subprocess.DEVNULL,
            has_own_session=True,
        )

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            for place, (command, child) in enumerate(zip(self._commands, self._children, strict=True)):
                if child.poll() is not None:
                    child.communicate()
                    log.warning("`%s` ended with status %s, and is started again", " ".join(command), child.returncode)
                    self._children[place] = self._start(command)
