"""Opens a collection in a child process. Qdrant Edge builds its index anew on each load, and holds the interpreter."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from codewitness.errors import StoreUnavailable
from codewitness.runtime.processes import receive, send, start_python, take_reply_stream

PATIENCE_SECONDS = 1.5
"""Searches wait while the child has the collection, so it ends if it is not claimed soon."""


class ChildCollection:
    """Once it is claimed, it has the methods of a `VectorCollection`."""

    def __init__(self, root: Path, namespace: str, project: str) -> None:
        self._process = start_python(__name__, str(root), namespace, project)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def claim(self) -> bool:
        """False if the child has ended, as it does when there is no collection."""
        with suppress(StoreUnavailable):
            self.labels()
            return True
        return False

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            try:
                send(self._requests, pickle.dumps((method, arguments, options)))
                failure, value = pickle.loads(receive(self._replies, bytes))
            except (OSError, EOFError):
                raise StoreUnavailable("The process that writes the vectors has ended.") from None
            if failure:
                raise StoreUnavailable(f"The vector store failed: {failure}")
            return value

        return call

    def close(self) -> None:
        """Waits until the child has closed the collection."""
        self._process.communicate()

    def discard(self) -> None:
        """Of one that was not claimed, and so has changed nothing."""
        self._process.kill()
        self.close()


def main() -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from codewitness.stores.vector.edge_store import EdgeStore

    replies, (root, namespace, project) = take_reply_stream(), sys.argv[1:]
    with EdgeStore(Path(root), namespace).open(project) as collection, suppress(EOFError):
        timer = threading.Timer(PATIENCE_SECONDS, os._exit, [0])
        timer.start()
        while collection:
            method, arguments, options = pickle.loads(receive(sys.stdin.buffer, bytes))
            timer.cancel()
            timer.join()
            try:
                reply: tuple[str | None, Any] = None, getattr(collection, method)(*arguments, **options)
            except Exception as error:
                reply = repr(error), None
            send(replies, pickle.dumps(reply))
    os._exit(0)


if __name__ == "__main__":
    main()
