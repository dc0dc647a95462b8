"""Extracts many files on all cores."""

from __future__ import annotations

import logging
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, cast

from codewitness.indexing import worker
from codewitness.indexing.extraction import TOO_DEEP, Extracted, extract_file
from codewitness.indexing.version import indexer_version
from codewitness.runtime.processes import receive, send, start_python
from codewitness.settings import Settings

CHARACTERS_PER_PROCESS = 200_000
"""With less than this to parse, starting a process costs more than it saves."""
MAX_DEFAULT_PROCESSES = 16
_BATCH_CHARACTERS = 100_000

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    key: str
    dialect: str
    text: str


def extract_all(tasks: Sequence[Task], settings: Settings) -> Generator[tuple[str, Extracted], None, None]:
    """Each task's key and result, in any order. Closing the generator ends the processes."""
    worthwhile = sum(len(task.text) for task in tasks) // CHARACTERS_PER_PROCESS
    left = {task.key: task for task in tasks}
    if worthwhile > 1:
        yield from _in_processes(left, min(process_count(settings), worthwhile, len(tasks)), settings)
    for task in list(left.values()):
        extracted = extract_file(task.dialect, task.text, settings.parse_timeout)
        if extracted.problem != TOO_DEEP:
            yield left.pop(task.key).key, extracted
    if left:
        # The recursion limit of this process may be its host's to set. A child has room for any file that parses.
        yield from _in_processes(left, 1, settings)
        yield from ((key, Extracted(problem=TOO_DEEP)) for key in left)


def _in_processes(left: dict[str, Task], count: int, settings: Settings) -> Iterator[tuple[str, Extracted]]:
    """Takes each task that is done out of `left`."""
    pool = _Pool(list(left.values()), settings.parse_timeout)
    try:
        for key, extracted in pool.run(count):
            del left[key]
            yield key, extracted
    finally:
        pool.stop()


class _Pool:
    """One thread feeds each process. Tasks are left undone only if no process can be started."""

    def __init__(self, tasks: Sequence[Task], timeout: float) -> None:
        self._batches = deque(_batches(tasks))
        self._timeout = timeout
        self._results: queue.SimpleQueue[tuple[str, Extracted] | None] = queue.SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._suspects: set[str] = set()
        self._stopped = False

    def run(self, count: int) -> Iterator[tuple[str, Extracted]]:
        for _ in range(count):
            threading.Thread(target=self._work, name="extraction", daemon=True).start()
        for _ in range(count):
            yield from iter(self._results.get, None)

    def stop(self) -> None:
        self._stopped = True
        for process in self._processes:
            process.kill()

    def _work(self) -> None:
        try:
            while self._batches and not self._stopped:
                with suppress(BrokenPipeError), start_python(worker.__name__, str(self._timeout)) as process:
                    self._processes.append(process)
                    self._feed(cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout))
                    process.kill()
        except OSError as error:
            if not self._stopped:
                logger.warning("An extraction process could not be started, so indexing is slower: %s", error)
        finally:
            self._results.put(None)

    def _feed(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        """Return when the work is done or the process dies."""
        if (greeting := replies.readline().strip()) != indexer_version().encode():
            # The installation was upgraded under this process, or the interpreter failed or printed as it started.
            raise OSError(f"expected the indexer's version, but got {greeting[:80]!r}")
        while not self._stopped and (batch := self._take()):
            try:
                send(requests, [(task.dialect, task.text) for task in batch])
                while batch:
                    self._results.put((batch[0].key, receive(replies, Extracted)))
                    batch.popleft()
            except (OSError, EOFError):
                self._recover(batch)
                return

    def _take(self) -> deque[Task] | None:
        try:
            return self._batches.popleft()
        except IndexError:
            return None

    def _recover(self, batch: deque[Task]) -> None:
        """Blame a file only when a second process dies on it, since the first may have been killed from outside."""
        suspect = batch[0]
        if suspect.key in self._suspects:
            self._results.put((batch.popleft().key, Extracted(problem="not parsed: the parser crashed or hung")))
        self._suspects.add(suspect.key)
        if batch:
            self._batches.append(batch)


def _batches(tasks: Sequence[Task]) -> Iterator[deque[Task]]:
    """The largest files first, so that the processes finish together."""
    batch: deque[Task] = deque()
    size = 0
    for task in sorted(tasks, key=lambda task: -len(task.text)):
        batch.append(task)
        size += len(task.text)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = deque(), 0
    if batch:
        yield batch


def process_count(settings: Settings) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return settings.index_processes or min(cores, MAX_DEFAULT_PROCESSES)
