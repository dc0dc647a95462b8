"""Commands that back up, restore and move the database."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from codewitness.errors import SecretKeyLost
from codewitness_cli.common import NO_ANSWER, local_settings, print_error, reporting, say

if TYPE_CHECKING:
    from codewitness.records.audit import Verification
    from codewitness.settings import Settings

_file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@_file_argument
@reporting
def backup(file: Path, as_json: bool) -> None:
    """Write the database to a new FILE. Safe while the service runs."""
    from codewitness.records import transfer

    settings = local_settings()
    transfer.back_up(settings, file)
    text = f"Wrote {file}."
    if not settings.secret_key and (key := settings.home / "secret.key").exists():
        text += f" Keep a copy of {key} too, in another place: the stored credentials need it."
    say(as_json, {"backup": str(file)}, text)


@click.command()
@_file_argument
@reporting
def restore(file: Path, as_json: bool) -> int:
    """Load a backup into an empty database, and verify it."""
    from codewitness.records import transfer

    settings = local_settings()
    return _report(settings, transfer.restore(settings, file), f"Restored {file}.", as_json)


@click.command("move-database")
@reporting
def move_database(as_json: bool) -> int:
    """Move the data folder's database to the one that CODEWITNESS_DATABASE_URL names."""
    from codewitness.records import transfer
    from codewitness.records.database import MOVED_FILE

    settings = local_settings()
    done = f"Moved. The old database is now {settings.home / MOVED_FILE}. No erasure reaches it, so delete it soon."
    return _report(settings, transfer.move(settings), done, as_json)


def _report(settings: Settings, result: Verification, done: str, as_json: bool) -> int:
    from codewitness.records import projects
    from codewitness.records.database import Database

    state = f"The chain is intact. Events: {result.events:,}. Head: {result.head}" if result.intact else result.problem
    say(as_json, result, f"{done}\n{state}")
    with closing(Database(settings)) as db:
        try:
            projects.check_secrets(db)
        except SecretKeyLost as error:
            print_error(error, "Warning")
    return 0 if result.intact else NO_ANSWER


COMMANDS = (backup, restore, move_database)
