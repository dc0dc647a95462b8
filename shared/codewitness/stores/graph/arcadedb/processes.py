"""Engine processes, as the store sees them.

The engine's own timeout misses some queries and it cannot survive a fork, so it runs only in
children that can be killed.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from codewitness.errors import StoreUnavailable
from codewitness.runtime.processes import pack, receive, start_python

MAX_IDLE_PROCESSES = 4


class EngineError(Exception):
    """A failure that the engine reported, with the name of its exception class."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class EngineDied(StoreUnavailable):
    """Most likely the work itself killed it, and would again."""

    is_worth_waiting = False


class EngineProcess:
    """One child process. Requests may be sent ahead of their replies."""

    def __init__(self, logs: Path, memory_mb: int) -> None:
        options = [
            f"-Xmx{memory_mb}m",
            # These two halve the time of a load, which otherwise goes into searching pages for free space.
            "-Darcadedb.bucketDefaultPageSize=24576",
            "-Darcadedb.bucketReuseSpaceMode=low",
            "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
            "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
        ]
        variables = {
            "ARCADEDB_NATIVE_ISOLATE_ARGS": " ".join(options),
            "ARCADEDB_LOG_CONSOLE": "0",
            "ARCADEDB_LOG_DIR": str(logs),
        }
        self._log = logs / "engine-process.log"
        logs.mkdir(parents=True, exist_ok=True)
        with self._log.open("ab") as log:
            self._process = start_python("codewitness.stores.graph.arcadedb.engine", variables=variables, errors=log)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._unanswered = 0
        self.is_new = True

    @property
    def is_ready(self) -> bool:
        return self._process.poll() is None and not self._unanswered

    def send(self, operation: str, *arguments: Any) -> None:
        """Queue a request. The next `call` reports its failure."""
        message = pack([operation, *arguments])
        self._unanswered += 1
        self.is_new = False
        # A broken pipe shows as a missing reply.
        with suppress(OSError):
            self._requests.write(message)
            self._requests.flush()

    def call(self, operation: str, *arguments: Any, timeout: float | None = None) -> Any:
        """Run a request and return its value. At the deadline, kill the process and raise `TimeoutError`."""
        self.send(operation, *arguments)
        if timeout is None:
            return self._wait()
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self._process.kill()

        timer = threading.Timer(timeout, expire)
        timer.start()
        try:
            return self._wait()
        except EngineDied:
            if expired.is_set():
                raise TimeoutError from None
            raise
        finally:
            timer.cancel()
            timer.join()
            if expired.is_set():
                self._process.wait()

    def _wait(self) -> Any:
        value = None
        while self._unanswered:
            try:
                failure, value = receive(self._replies)
            except EOFError:
                status = self._process.wait()
                raise EngineDied(f"The embedded graph engine ended with status {status}. See {self._log}.") from None
            self._unanswered -= 1
            if failure:
                if failure[0] == "OutOfMemoryError":
                    self.stop()
                raise EngineError(*failure)
        return value

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


class ProcessPool:
    """Gives each thread a process to itself, so that no query waits behind another."""

    def __init__(self, logs: Path, memory_mb: int) -> None:
        self._options = (logs, memory_mb)
        self._idle: list[EngineProcess] = []
        self._lock = threading.Lock()
        self._owner = os.getpid()

    def take(self) -> EngineProcess:
        """A process that the caller must stop or give back."""
        while process := self._pop():
            with suppress(EngineDied):
                # One that is still starting would keep the caller waiting.
                if not (process.is_new and process.is_ready):
                    process.call("reader.version")
                return process
            process.stop()
        return self._start()

    def warm(self, *request: Any) -> None:
        """Have a process start now, unless one is idle, so that the next `take` need not wait for it.

        It can be given a request to run meanwhile, which must not fail.
        """
        process = self._pop() or self._start()
        if request:
            process.send(*request)
        with self._lock:
            self._idle.append(process)

    def give_back(self, process: EngineProcess) -> None:
        with self._lock:
            if process.is_ready and len(self._idle) < MAX_IDLE_PROCESSES:
                self._idle.append(process)
                return
        process.stop()

    @contextmanager
    def borrow(self) -> Iterator[EngineProcess]:
        process = self.take()
        try:
            yield process
        finally:
            self.give_back(process)

    def close(self) -> None:
        while process := self._pop():
            process.stop()

    def _start(self) -> EngineProcess:
        return EngineProcess(*self._options)

    def _pop(self) -> EngineProcess | None:
        if self._owner != os.getpid():
            # After a fork, the idle processes still belong to the parent.
            self._idle, self._lock, self._owner = [], threading.Lock(), os.getpid()
        with self._lock:
            return self._idle.pop() if self._idle else None
