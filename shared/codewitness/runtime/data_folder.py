"""The data folder holds source code and secrets, so other users may not enter it."""

from __future__ import annotations

import os
import stat
import sys
from pathlib import Path

from codewitness.errors import InvalidSettings


def make_private_folder(folder: Path) -> None:
    """Make the folder, or close one that exists."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if sys.platform != "win32":
            _close(folder)
    except OSError as error:
        raise InvalidSettings(
            f"The data folder {folder} cannot be made: {error.strerror}. Set CODEWITNESS_HOME to another."
        ) from None


def _close(folder: Path) -> None:
    found = folder.stat()
    # The sticky bit marks a folder that is there to be shared, such as /tmp.
    if found.st_uid == os.geteuid() and not found.st_mode & stat.S_ISVTX:
        if found.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            folder.chmod(0o700)
    elif found.st_mode & stat.S_IRWXO:
        raise InvalidSettings(
            f"The data folder {folder} is open to every user, and is shared or another's, so it is not closed. "
            "Have its owner run `chmod o-rwx` on it, or set CODEWITNESS_HOME to a new folder inside it."
        )
