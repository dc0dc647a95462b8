"""What the commands share: options, output, exit statuses and the handling of failures."""

from __future__ import annotations

import functools
import gc
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from codewitness.errors import CodewitnessError, InvalidInput

if TYPE_CHECKING:
    from codewitness.client import Codewitness
    from codewitness.records.database import Database
    from codewitness.settings import Settings
    from codewitness_cli.remote import Remote

FAILED, WRONG_USAGE, NO_ANSWER = 1, 2, 3


def projects_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--project` and `--all-projects`, which the command gets together as `projects`."""

    @functools.wraps(command)
    def run(projects: Sequence[str], all_projects: bool, **options: Any) -> Any:
        return command(projects=[*projects, "*"] if all_projects else projects, **options)

    every = click.option("--all-projects", is_flag=True, help="Ask about every project that you may see.")
    some = click.option(
        "--project", "projects", multiple=True, metavar="NAME", help="A project to ask about. Repeat it for several."
    )
    return some(every(run))


def guarded(command: Callable[..., int | None]) -> Callable[..., None]:
    """Turn a command's result into its exit status, and its failure into a message."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        try:
            status = command(**options)
        except CodewitnessError as error:
            if options.get("as_json"):
                print_json(error.record or {"status": "failed", "error": {"code": error.code, "message": str(error)}})
            print_error(error)
            status = WRONG_USAGE if isinstance(error, InvalidInput) else FAILED
        click.get_current_context().exit(status or 0)

    return run


def reporting(command: Callable[..., int | None]) -> Callable[..., None]:
    """A guarded command that takes `--json`."""
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")(guarded(command))


def load_settings() -> Settings:
    from codewitness.settings import Settings

    return Settings.load()


def local_settings() -> Settings:
    """For a command that works on this machine's data."""
    from codewitness.jobs import logs

    settings = load_settings()
    if settings.server_url:
        raise InvalidInput("This command works on this machine's data. Leave out --server and CODEWITNESS_SERVER_URL.")
    logs.configure(settings.log_format, logging.WARNING)
    return settings


def open_local() -> Codewitness:
    """This machine's own index, closed when the command ends."""
    from codewitness.client import Codewitness

    return click.get_current_context().with_resource(Codewitness(local_settings()))


def open_local_with_graph() -> Codewitness:
    """As `open_local`. The embedded engine starts on another core meanwhile, since the imports take as long."""
    from codewitness.stores.graph.interface import open_graph_store

    settings = local_settings()
    if settings.graph_url or not (settings.home / "graphs").is_dir():
        return open_local()
    graph = open_graph_store(settings)
    graph.expect_write(live=None, fence=0)
    witness = open_local()
    witness.backends.graph = graph
    return witness


def run_once() -> None:
    """Declare that this process does one job and exits, so that collecting its garbage would be wasted time."""
    gc.disable()


def open_database() -> Database:
    return open_local().backends.db


def open_asker() -> Codewitness | Remote:
    """The team's server if one is set, or else this machine's own index."""
    settings = load_settings()
    if not settings.server_url:
        return open_local_with_graph()
    from codewitness_cli.remote import Remote

    return Remote(settings.server_url, settings.api_key)


def say(as_json: bool, document: Any, text: str) -> None:
    if as_json:
        print_json(document)
    else:
        click.echo(text)


def print_json(value: Any) -> None:
    import msgspec

    from codewitness.records.encoding import to_json

    print_bytes([msgspec.json.format(to_json(value).encode(), indent=2), b"\n"])


def print_bytes(chunks: Iterable[bytes]) -> None:
    """Data is UTF-8 whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()


def print_table(rows: Iterable[dict[str, Any]], if_empty: str) -> None:
    from codewitness.text.formatting import format_rows

    click.echo(format_rows(rows, "text").rstrip("\n") or if_empty)


def print_error(error: CodewitnessError, heading: str = "Error") -> None:
    from codewitness.text.formatting import one_line

    click.echo(f"{heading}: {one_line(str(error))}", err=True)
