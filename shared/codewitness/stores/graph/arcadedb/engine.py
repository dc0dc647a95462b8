"""The program of an engine process: the only place where ArcadeDB is opened.

It runs one request at a time, `[operation, *arguments]`, and replies `[failure, value]` to each.
"""

from __future__ import annotations

import gc
import os
import queue
import signal
import sys
import threading
from typing import IO, Any

import msgspec

from codewitness.runtime.processes import pack, receive, take_reply_stream


def main() -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A load makes millions of objects, and no cycles.
    gc.set_threshold(100_000)
    replies = take_reply_stream()
    requests: queue.SimpleQueue[msgspec.Raw] = queue.SimpleQueue()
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


def _receive(stream: IO[bytes], requests: queue.SimpleQueue[msgspec.Raw]) -> None:
    """Queue requests, and end the process, even in mid-query, when the parent's end of the pipe closes."""
    try:
        while True:
            requests.put(receive(stream, msgspec.Raw))
    finally:
        os._exit(0)


def _describe(error: Exception) -> tuple[str, str]:
    native: dict[str, Any] = getattr(error, "native", None) or {}
    kind, message = native.get("cls") or type(error).__name__, native.get("error") or str(error)
    return kind.rpartition(".")[2], message.encode(errors="replace").decode()


if __name__ == "__main__":
    main()
