"""The program of an engine process: the only place where ArcadeDB is opened.

It runs one request at a time, `[operation, *arguments]`, and replies `[failure, value]` to each.
"""

from __future__ import annotations

import os
import queue
import signal
import sys
import threading
from typing import IO, Any

import msgspec

from codewitness.stores.graph.arcadedb.wire import pack, read_frame


def main() -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(sys.stdin.buffer, requests), daemon=True).start()

    # The bindings import NumPy if they can. Nothing here needs it, and it would double the start-up time.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    from codewitness.stores.graph.arcadedb.reader import EmbeddedReader
    from codewitness.stores.graph.arcadedb.writer import Writer

    roles = {"reader": EmbeddedReader(), "writer": Writer()}
    while True:
        operation, *arguments = msgspec.msgpack.decode(requests.get())
        role, _, method = operation.partition(".")
        try:
            reply = pack([None, getattr(roles[role], method)(*arguments)])
        except Exception as error:
            reply = pack([_describe(error), None])
        replies.write(reply)
        replies.flush()


def _receive(stream: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    """Queue requests, and end the process, even in mid-query, when the parent's end of the pipe closes."""
    while (frame := read_frame(stream)) is not None:
        requests.put(frame)
    os._exit(0)


def _describe(error: Exception) -> tuple[str, str]:
    native: dict[str, Any] = getattr(error, "native", None) or {}
    kind, message = native.get("cls") or type(error).__name__, native.get("error") or str(error)
    return kind.rpartition(".")[2], message.encode(errors="replace").decode()


if __name__ == "__main__":
    main()
