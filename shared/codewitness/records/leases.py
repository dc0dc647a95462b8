"""Names for the holder of a lease, from which a neighbouring process can tell that the holder has died."""

from __future__ import annotations

import os
import secrets
import socket
from functools import cache
from pathlib import Path


def new_owner() -> str:
    return f"{_machine()} {os.getpid()} {secrets.token_hex(6)}"


def is_dead(owner: str) -> bool:
    """True only when that is certain. Otherwise the lease must run out."""
    machine, pid, _ = owner.rsplit(" ", 2)
    if machine != _machine() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return False


@cache
def _machine() -> str:
    """Process ids compare only within one boot and one namespace, whatever the host is called."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()}/{boot}/{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return socket.gethostname()
