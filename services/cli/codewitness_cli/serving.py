"""Commands that run the service, whole or one part a process."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from codewitness_cli.common import guarded, load_settings, open_database, reporting, say

if TYPE_CHECKING:
    from codewitness.records.database import Database
    from codewitness.settings import Settings

_QUEUES = ("questions", "indexing", "embedding")

host_option = click.option("--host", default="127.0.0.1", show_default=True, metavar="H")
alive_option = click.option(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touched every few seconds, for a health check.",
)
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="P")


@click.command()
@host_option
@port_option
@guarded
def serve(host: str, port: int) -> None:
    """Run the API, the viewer, the workers and the scheduler together."""
    from codewitness_api.app import create_app, create_server
    from codewitness_cli.supervisor import Supervisor
    from codewitness_worker.scheduler import run_scheduler

    settings = _service_settings()
    app = create_app(settings)
    server, url = create_server(app, host, port)
    # A process a queue, so that parsing a repository never holds the interpreter that answers questions.
    with Supervisor(settings, [["worker", "--queue", queue, "--with-parent"] for queue in _QUEUES]):
        threading.Thread(target=run_scheduler, args=(settings,), name="scheduler", daemon=True).start()
        _welcome(app.extensions["codewitness"].db, url)
        server.run()


@click.command()
@host_option
@port_option
@guarded
def api(host: str, port: int) -> None:
    """Run only the API and the viewer."""
    from codewitness_api.app import create_app, create_server

    server, url = create_server(create_app(_service_settings()), host, port)
    click.echo(f"Listening on {url}")
    server.run()


@click.command()
@click.option("--queue", "queues", multiple=True, type=click.Choice(_QUEUES), help="By default, all of them.")
@click.option("--concurrency", type=click.IntRange(1), metavar="N", help="Jobs at once: 8 for questions, else 1.")
@click.option("--with-parent", is_flag=True, hidden=True)
@alive_option
@guarded
def worker(queues: Sequence[str], concurrency: int | None, with_parent: bool, alive_file: Path | None) -> int:
    """Run only a Celery worker."""
    if with_parent:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    from codewitness_worker.worker import run_worker

    return run_worker(_service_settings(), queues or _QUEUES, concurrency, alive_file)


@click.command()
@alive_option
@guarded
def scheduler(alive_file: Path | None) -> None:
    """Run only Celery beat, which starts scheduled runs and recovers lost jobs."""
    from codewitness_worker.scheduler import run_scheduler

    run_scheduler(_service_settings(), alive_file)


@click.command()
@reporting
def migrate(as_json: bool) -> None:
    """Bring the database's tables up to date. Every other command does so too."""
    from codewitness.records.tables import REVISION

    open_database().migrate()
    say(as_json, {"revision": REVISION}, f"The database is at revision {REVISION}.")


def _service_settings() -> Settings:
    from codewitness.jobs import logs

    settings = load_settings()
    logs.configure(settings.log_format)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    return settings


def _welcome(db: Database, url: str) -> None:
    from codewitness.records import keys, sign_ins
    from codewitness.records.callers import local_caller

    known = keys.visible(db, local_caller())
    admin = next((key for key in known if key.role == "admin" and key.projects is None and not key.revoked_at), None)
    if not any(key.role == "admin" for key in known):
        admin, secret = keys.create(db, local_caller(), "admin", name="first start")
        click.echo(f"Admin key (shown only now): {secret}")
    if admin:
        click.echo(f"Sign in to the viewer, once: {url}/sign-in/{sign_ins.issue(db, 'link', admin.id)}")
    click.echo(f"Listening on {url}")


def _exit_with_parent() -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    while os.read(0, 1):
        pass
    os._exit(1)


COMMANDS = (serve, api, worker, scheduler, migrate)
