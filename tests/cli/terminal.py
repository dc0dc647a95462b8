"""Runs a command on a pseudo-terminal."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

_STYLES_AND_LINKS = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]|\x1b\]8;.*?\x1b\\")


def on_terminal(command, columns, environment, cwd=None):
    """The text that a command shows, which must succeed."""
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    variables = {name: value for name, value in environment.items() if name != "COLUMNS"} | {"TERM": "xterm"}
    with subprocess.Popen(command, stdin=device, stdout=device, stderr=device, env=variables, cwd=cwd) as process:
        os.close(device)
        shown = b""
        with suppress(OSError):  # Linux ends the output with an error.
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    text = _STYLES_AND_LINKS.sub("", shown.decode()).replace("\r\n", "\n")
    assert process.returncode == 0, text
    return text
