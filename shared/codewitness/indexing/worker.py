"""A process that extracts facts for `pool`: batches come in on standard input, and each file's result goes out."""

from __future__ import annotations

import faulthandler
import gc
import sys
import time
from contextlib import suppress

from codewitness.indexing.extraction import extract_file
from codewitness.indexing.version import indexer_version
from codewitness.runtime.processes import RECURSION_LIMIT, receive, send, take_reply_stream

_PATIENCE = 4
"""How many parse timeouts one file may take in all, should an extractor never look at its clock."""


def main() -> None:
    timeout = float(sys.argv[1])
    replies = take_reply_stream()
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(100_000)
    replies.write(f"{indexer_version()}\n".encode())
    replies.flush()
    with suppress(EOFError):
        while True:
            renew_at = 0.0
            for dialect, text in receive(sys.stdin.buffer, list[tuple[str, str]]):
                # Each renewal ends a thread and starts another, which takes longer than a small file.
                if (now := time.monotonic()) >= renew_at:
                    faulthandler.dump_traceback_later(_PATIENCE * timeout + 10, exit=True)
                    renew_at = now + 1
                send(replies, extract_file(dialect, text, timeout))
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
