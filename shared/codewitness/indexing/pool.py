"""The processes that parse and link for one run. Those that have parsed go on to link, so each starts only once."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import IO, Any, cast

from codewitness.indexing import worker
from codewitness.indexing.version import indexer_version
from codewitness.runtime.processes import receive, send, start_python, usable_cores
from codewitness.settings import Settings

MAX_DEFAULT_PROCESSES = 16
_FILES_PER_PROCESS = 100


class Worker:
    """One child process. Once it has ended, its methods raise `OSError` or `EOFError`."""

    def __init__(self) -> None:
        self.process = start_python(worker.__name__)
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self._greeting = b""

    def check_version(self) -> None:
        """The installation may have been upgraded under this process, or the interpreter may print as it starts."""
        self._greeting = self._greeting or self._replies.readline().strip()
        if self._greeting != indexer_version().encode():
            raise OSError(f"expected the indexer's version, but got {self._greeting[:80]!r}")

    def send(self, request: worker.Request) -> None:
        send(self._requests, request)

    def receive(self, kind: Any) -> Any:
        return receive(self._replies, kind)


class Pool:
    """Its processes end when it is closed, and with them the threads that wait on them."""

    def __init__(self, settings: Settings) -> None:
        self.size = settings.index_processes or min(usable_cores(), MAX_DEFAULT_PROCESSES)
        self.is_closed = False
        self._lock = threading.Lock()
        self._started: list[Worker] = []
        self._idle: list[Worker] = []

    def expect(self, *, files: int) -> None:
        """Start the processes that so many files are likely to need."""
        with suppress(OSError):
            while len(self._started) < min(self.size, files // _FILES_PER_PROCESS):
                self._idle.append(self._start())

    def take(self) -> Worker:
        """Raises `OSError` if no process can be started."""
        with self._lock:
            if self.is_closed:
                raise OSError("the run has ended")
            taken = self._idle.pop() if self._idle else self._start()
        taken.check_version()
        return taken

    def give_back(self, taken: Worker) -> None:
        self._idle.append(taken)

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
        for each in self._started:
            with suppress(OSError), each.process:
                each.process.kill()

    def _start(self) -> Worker:
        self._started.append(Worker())
        return self._started[-1]
