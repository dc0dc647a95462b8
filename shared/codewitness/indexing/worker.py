"""The program of a process of the `pool`: requests come in on standard input, and their results go out."""

from __future__ import annotations

import faulthandler
import gc
import pickle
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, TypeAlias

import msgspec

from codewitness.indexing import linking
from codewitness.indexing.extraction import Extracted, extract_file
from codewitness.indexing.version import indexer_version
from codewitness.runtime.processes import RECURSION_LIMIT, receive, send, take_reply_stream

_PATIENCE = 4
"""How many parse timeouts one file may take in all, should an extractor never look at its clock."""


class Parse(msgspec.Struct, array_like=True, tag=True):
    """Each file gets a reply of its own, so that a crash can be blamed on it."""

    files: list[tuple[str, str]]
    """The dialect and the text."""
    timeout: float


class Link(msgspec.Struct, array_like=True, tag=True):
    """Links some of the files that the last `Open` gave."""

    paths: list[str]


class Open(msgspec.Struct, array_like=True, tag=True):
    """Gives the process an encoded `Share` to link files of. It gets no reply."""

    share: msgspec.Raw


class Call(msgspec.Struct, array_like=True, tag=True):
    """The reply is the function's result, or the `FactsGone` that it raised."""

    pickled: bytes


Request: TypeAlias = Parse | Open | Link | Call


def main() -> None:
    replies = take_reply_stream()
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(100_000)
    replies.write(f"{indexer_version()}\n".encode())
    replies.flush()
    with suppress(EOFError):
        for reply in _replies_to(sys.stdin.buffer):
            send(replies, reply)


def _replies_to(requests: IO[bytes]) -> Iterator[object]:
    while True:
        match receive(requests, Request):
            case Parse(files, timeout):
                yield from _parsed(files, timeout)
            case Open(share):
                # What linking makes is needed until the process is ended.
                gc.disable()
                shard = linking.open_share(share)
                del share
            case Link(paths):
                yield shard.link(paths)
            case Call(pickled):
                gc.disable()
                try:
                    outcome = pickle.loads(pickled)()
                except linking.FactsGone as gone:
                    outcome = gone
                yield pickle.dumps(outcome)


def _parsed(files: list[tuple[str, str]], timeout: float) -> Iterator[Extracted]:
    renew_at = 0.0
    for dialect, text in files:
        # Each renewal ends a thread and starts another, which takes longer than a small file.
        if (now := time.monotonic()) >= renew_at:
            faulthandler.dump_traceback_later(_PATIENCE * timeout + 10, exit=True)
            renew_at = now + 1
        yield extract_file(dialect, text, timeout)
    faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
