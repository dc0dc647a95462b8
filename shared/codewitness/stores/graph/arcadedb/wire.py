"""Length-prefixed MessagePack between the store and its engine processes."""

from __future__ import annotations

from typing import IO, Any

import msgspec


def pack(message: Any) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(8, "big") + body


def read_frame(stream: IO[bytes]) -> bytes | None:
    """The next message, still encoded, or None once the other side has gone."""
    head = stream.read(8)
    size = int.from_bytes(head, "big")
    body = stream.read(size)
    return body if len(head) == 8 and len(body) == size else None
