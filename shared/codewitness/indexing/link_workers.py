"""Processes that link: a share of a large project's files, or a project that is too deep for this one's stack."""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, TypeVar, cast

from codewitness.errors import StoreUnavailable
from codewitness.indexing import linking
from codewitness.indexing.version import indexer_version
from codewitness.runtime.processes import RECURSION_LIMIT, start_python, take_reply_stream

if TYPE_CHECKING:
    from codewitness.resolve.incremental.shards import Helpers

BYTES_PER_PROCESS = 1_000_000
"""With fewer facts than this to link, starting a process costs more than it saves."""
_MAX_PROCESSES = 4
"""Each holds most of the project in memory."""

Result = TypeVar("Result")


@contextmanager
def link_helpers(processes: int) -> Iterator[Helpers]:
    """`processes` counts this one. The others end with the block."""
    with ExitStack() as stack:

        def start(request: bytes) -> Callable[[], bytes | None]:
            return _start(partial(linking.link_share, request), stack)

        yield lambda size: [start] * (min(processes, _MAX_PROCESSES, size // BYTES_PER_PROCESS) - 1)


def with_deep_stack(work: Callable[[], Result]) -> Result:
    """Do the work in a process of our own, since the recursion limit of this one may be its host's to set."""
    with ExitStack() as stack:
        result = _start(work, stack)()
    if result is None:
        raise StoreUnavailable("The process that resolves deeply nested code could not be started, or was ended.")
    return result


def _start(work: Callable[[], Result], stack: ExitStack) -> Callable[[], Result | None]:
    try:
        process = stack.enter_context(start_python(__name__))
        stack.callback(process.kill)
        with cast(IO[bytes], process.stdin) as requests:
            pickle.dump(work, requests)
    except OSError:
        return lambda: None
    return lambda: cast(Result | None, _reply(process))


def _reply(process: subprocess.Popen[bytes]) -> object:
    """None unless the process finished and is of this version: the installation may have been upgraded meanwhile."""
    replies = cast(IO[bytes], process.stdout)
    version, reply = replies.readline().strip(), replies.read()
    return pickle.loads(reply) if process.wait() == 0 and version == indexer_version().encode() else None


def main() -> None:
    gc.disable()
    sys.setrecursionlimit(RECURSION_LIMIT)
    with take_reply_stream() as replies:
        result = pickle.load(sys.stdin.buffer)()
        replies.write(f"{indexer_version()}\n".encode())
        pickle.dump(result, replies)
    # Freeing millions of objects one by one would keep the parent waiting.
    os._exit(0)


if __name__ == "__main__":
    main()
