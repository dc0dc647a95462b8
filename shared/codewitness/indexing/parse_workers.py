"""Extracts many files on all cores."""

from __future__ import annotations

import logging
import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codewitness.indexing.extraction import TOO_DEEP, Extracted, extract_file
from codewitness.indexing.pool import Pool, Worker
from codewitness.indexing.worker import Parse

CHARACTERS_PER_PROCESS = 200_000
"""With less than this to parse, starting a process costs more than it saves."""
_BATCH_CHARACTERS = 100_000

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    key: str
    dialect: str
    text: str


def extract_all(pool: Pool, tasks: Sequence[Task], timeout: float) -> Iterator[tuple[str, Extracted]]:
    """Each task's key and result, in any order."""
    worthwhile = sum(len(task.text) for task in tasks) // CHARACTERS_PER_PROCESS
    left = {task.key: task for task in tasks}
    if worthwhile > 1:
        for key, extracted in _Feeders(pool, tasks, timeout).run(min(pool.size, worthwhile, len(tasks))):
            yield left.pop(key).key, extracted
    for task in list(left.values()):
        extracted = extract_file(task.dialect, task.text, timeout)
        if extracted.problem != TOO_DEEP:
            yield left.pop(task.key).key, extracted
    if left:
        # The recursion limit of this process may be its host's to set. A child has room for any file that parses.
        in_a_child = dict(_Feeders(pool, list(left.values()), timeout).run(1))
        yield from ((key, in_a_child.get(key, Extracted(problem=TOO_DEEP))) for key in left)


class _Feeders:
    """One thread feeds each process. Tasks are left undone only if no process can be started."""

    def __init__(self, pool: Pool, tasks: Sequence[Task], timeout: float) -> None:
        self._pool = pool
        self._batches = deque(_batches(tasks))
        self._timeout = timeout
        self._results: queue.SimpleQueue[tuple[str, Extracted] | None] = queue.SimpleQueue()
        self._suspects: set[str] = set()

    def run(self, count: int) -> Iterator[tuple[str, Extracted]]:
        for _ in range(count):
            threading.Thread(target=self._work, name="extraction", daemon=True).start()
        for _ in range(count):
            yield from iter(self._results.get, None)

    def _work(self) -> None:
        try:
            while self._batches:
                self._feed(self._pool.take())
        except (OSError, ValueError) as error:
            # Closing the pool closes the pipes under its threads.
            if not self._pool.is_closed:
                logger.warning("An extraction process could not be started, so indexing is slower: %s", error)
        finally:
            self._results.put(None)

    def _feed(self, worker: Worker) -> None:
        """Return when the work is done or the process dies."""
        while batch := self._take():
            try:
                worker.send(Parse([(task.dialect, task.text) for task in batch], self._timeout))
                while batch:
                    self._results.put((batch[0].key, worker.receive(Extracted)))
                    batch.popleft()
            except (OSError, EOFError):
                self._recover(batch)
                return
        self._pool.give_back(worker)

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
