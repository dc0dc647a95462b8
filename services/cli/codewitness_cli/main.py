"""The `codewitness` command. Commands import what they need when they run, so that `--help` is instant."""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import sys

import click

from codewitness.runtime.processes import RECURSION_LIMIT
from codewitness_cli import admin, asking, database, indexing, reviewing, serving


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="codewitness")
@click.option("--env-file", metavar="FILE", help="Read CODEWITNESS_* settings from this file too.")
@click.option("--server", metavar="URL", help="Ask a team's server, with the key in CODEWITNESS_API_KEY.")
def cli(env_file: str | None, server: str | None) -> None:
    """Answer plain-English questions about code, with proof.

    \b
    Start with:  codewitness ask "who calls validate_token?" --repo path/to/repo
    """
    if env_file:
        os.environ["CODEWITNESS_ENV_FILE"] = env_file
    if server:
        os.environ["CODEWITNESS_SERVER_URL"] = server


for module in (asking, reviewing, indexing, serving, admin, database):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # Searching the imported modules for cycles is a tenth of a short command's time.
    gc.set_threshold(50_000)
    sys.setrecursionlimit(RECURSION_LIMIT)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Unwinding, as at Ctrl-C, ends the job in hand with its audit event.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    status: int | str | None = None

    @atexit.register
    def leave() -> None:
        """Runs after the exit handlers of the command, and spares the interpreter from freeing every object."""
        if isinstance(status, int):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)

    try:
        cli(prog_name="codewitness")
    except SystemExit as ending:
        status = ending.code
        raise
