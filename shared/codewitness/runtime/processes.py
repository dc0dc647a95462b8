"""Python child processes, and the messages that pass between them and their parent.

`multiprocessing` will not do: it fails inside Celery's prefork pool, is unsafe to fork from threads, and would run a
user's script again if that has no `__main__` guard.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any

import msgspec

RECURSION_LIMIT = 12_000
"""For our own processes. The extractors and the resolver bound their depth, and this leaves room for those bounds."""
_LENGTH_BYTES = 8


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def start_python(
    module: str,
    *arguments: str,
    variables: Mapping[str, str] | None = None,
    errors: IO[bytes] | int | None = subprocess.DEVNULL,
    output: int = subprocess.PIPE,
    has_own_session: bool = False,
) -> subprocess.Popen[bytes]:
    """Run a module with this process's import path and a pipe for its input. It inherits none of our settings."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CODEWITNESS_")}
    environment["PYTHONPATH"] = os.pathsep.join(filter(os.path.isabs, sys.path))
    # -P keeps the working folder, which may be the repository being indexed, off the import path.
    return subprocess.Popen(
        [sys.executable or "python", "-P", "-m", module, *arguments],
        env={**environment, **(variables or {})},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        start_new_session=has_own_session,
    )


def take_reply_stream() -> IO[bytes]:
    """In a child: its standard output, kept for replies. Whatever a library prints goes to standard error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies


def pack(message: Any) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(pack(message))
    stream.flush()


def receive(stream: IO[bytes], kind: Any = Any) -> Any:
    """The next message. Raises `EOFError` once the other side has gone."""
    head = stream.read(_LENGTH_BYTES)
    body = stream.read(int.from_bytes(head))
    if len(head) < _LENGTH_BYTES or len(body) < int.from_bytes(head):
        raise EOFError
    return msgspec.msgpack.decode(body, type=kind)
