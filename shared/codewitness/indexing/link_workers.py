"""Links in the processes of a pool: the files of a large project, or a project too deep for this one's stack."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

import msgspec

from codewitness.errors import StoreUnavailable
from codewitness.indexing.linking import FactsGone
from codewitness.indexing.pool import Pool
from codewitness.indexing.worker import Call, Link, Open

if TYPE_CHECKING:
    from codewitness.resolve.incremental.shards import Share

BYTES_PER_PROCESS = 500_000
"""With fewer facts than this to link, a process costs more than it saves."""
_MAX_PROCESSES = 4
"""Each holds most of the project in memory."""
_RUNS_PER_PROCESS = 50

Result = TypeVar("Result")


def link_share(pool: Pool, share: Share) -> list[msgspec.Raw]:
    """The encoded results for all of its paths. There are none if it is small, or if a process fails."""
    sizes = {path: len(share.facts[path]) for path in share.paths}
    count = min(pool.size, _MAX_PROCESSES, sum(sizes.values()) // BYTES_PER_PROCESS)
    if count < 2:
        return []
    runs = _split(sizes, count * _RUNS_PER_PROCESS)
    queues = [deque(runs[start : start + _RUNS_PER_PROCESS]) for start in range(0, len(runs), _RUNS_PER_PROCESS)]
    link = partial(_link_runs, pool, Open(msgspec.Raw(msgspec.msgpack.encode(share))))
    threads = ThreadPoolExecutor(count, "linking")
    try:
        return [
            result for results in threads.map(link, [_runs_for(own, queues) for own in queues]) for result in results
        ]
    except (OSError, EOFError):
        return []
    finally:
        # After an interrupt, the threads end when the pool ends their processes.
        threads.shutdown(wait=False)


def _link_runs(pool: Pool, request: Open, runs: Iterator[list[str]]) -> list[msgspec.Raw]:
    worker, results = pool.take(), []
    worker.send(request)
    for paths in runs:
        worker.send(Link(paths))
        results.append(worker.receive(msgspec.Raw))
    # It holds most of the project in memory, and is of no use for another language.
    worker.process.kill()
    return results


def _split(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    """Runs of about equal size. Neighbours stay together, since they need the same other files."""
    runs: list[list[str]] = [[] for _ in range(count)]
    total, done = sum(sizes.values()) + 1, 0
    for path, size in sizes.items():
        runs[done * count // total].append(path)
        done += size
    return runs


def _runs_for(own: deque[list[str]], queues: list[deque[list[str]]]) -> Iterator[list[str]]:
    """A process that has finished its own takes the last of another's, so that all finish together."""
    while True:
        try:
            yield own.popleft() if own else max(queues, key=len).pop()
        except IndexError:
            if not any(queues):
                return


def with_deep_stack(pool: Pool, work: Callable[[], Result]) -> Result:
    """Do the work in a process of our own, since the recursion limit of this one may be its host's to set."""
    try:
        worker = pool.take()
        worker.send(Call(pickle.dumps(work)))
        outcome = pickle.loads(worker.receive(bytes))
    except (OSError, EOFError) as error:
        message = "The process that resolves deeply nested code could not be started, or was ended."
        raise StoreUnavailable(message) from error
    if isinstance(outcome, FactsGone):
        raise outcome
    return cast(Result, outcome)
