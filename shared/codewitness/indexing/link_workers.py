"""Processes that link a share of a large project's files while this one links the rest."""

from __future__ import annotations

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, cast

from codewitness.indexing import linking
from codewitness.indexing.pool import start_python
from codewitness.indexing.version import indexer_version

if TYPE_CHECKING:
    from codewitness.resolve.incremental.shards import Helpers

BYTES_PER_PROCESS = 3_000_000
"""With fewer facts than this to link, starting a process costs more than it saves."""
_MAX_PROCESSES = 4
"""Each holds most of the project in memory."""


@contextmanager
def link_helpers(processes: int) -> Iterator[Helpers]:
    """`processes` counts this one. The others end with the block."""
    with ExitStack() as stack:

        def start(request: bytes) -> Callable[[], bytes | None]:
            try:
                process = stack.enter_context(start_python(__name__))
                stack.callback(process.kill)
                with cast(IO[bytes], process.stdin) as requests:
                    requests.write(request)
            except OSError:
                return lambda: None
            return lambda: _reply(process)

        yield lambda size: [start] * (min(processes, _MAX_PROCESSES, size // BYTES_PER_PROCESS) - 1)


def _reply(process: subprocess.Popen[bytes]) -> bytes | None:
    """None unless the process finished and is of this version: the installation may have been upgraded meanwhile."""
    replies = cast(IO[bytes], process.stdout)
    version, reply = replies.readline().strip(), replies.read()
    return reply if process.wait() == 0 and version == indexer_version().encode() else None


if __name__ == "__main__":
    gc.disable()
    result = linking.link_share(sys.stdin.buffer.read())
    sys.stdout.buffer.writelines([indexer_version().encode(), b"\n", result])
    sys.stdout.buffer.flush()
    # Freeing millions of objects one by one would keep the parent waiting.
    os._exit(0)
