"""Commands that index, export and list projects."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from codewitness.errors import ModelError
from codewitness_cli.common import (
    guarded,
    open_local,
    open_local_with_graph,
    print_bytes,
    print_error,
    print_json,
    print_table,
    reporting,
    run_once,
    say,
)

if TYPE_CHECKING:
    from codewitness.indexing import IndexSummary, Progress

_SKIPS_SHOWN = 10


@click.command()
@click.argument("source")
@click.option("--project", metavar="NAME", help="The project's name. By default, the last part of SOURCE.")
@click.option("--ref", metavar="REF", help="A branch, tag or commit.")
@click.option("--no-vectors", is_flag=True, help="Leave out the dense embeddings. Keyword search still works.")
@click.option("--repoint", is_flag=True, help="Replace the source of the project that --project names.")
@reporting
def index(source: str, project: str | None, ref: str | None, no_vectors: bool, repoint: bool, as_json: bool) -> None:
    """Index a folder or a git URL. A second run does only what changed."""
    run_once()
    witness = open_local_with_graph()
    if witness.settings.graph_url:
        _import_driver_alone()
    with progress_bar() as progress:
        summary = witness.index(source, project=project, ref=ref, repoint=repoint, progress=progress)
    if not as_json:
        click.echo("\n".join(describe(summary)))
    if witness.settings.embeddings and not no_vectors:
        gc.enable()
        try:
            with progress_bar() as progress:
                witness.embed(summary.project, progress=progress)
        except ModelError as error:
            print_error(error, "Search will use keywords only")
    if as_json:
        print_json(summary)


@click.command()
@click.option("--project", metavar="NAME", help="Needed if several are indexed.")
@click.option("--format", "_form", type=click.Choice(["jsonl"]), default="jsonl")
@guarded
def export(project: str | None, _form: str) -> None:
    """Write a project's graph to standard output."""
    print_bytes(open_local().export(project))


@click.group()
def projects() -> None:
    """List and delete projects."""


@projects.command("list")
@reporting
def list_projects(as_json: bool) -> None:
    """List the projects and their commits."""
    fields = ("name", "commit", "source", "ref", "schedule")
    rows = [{field: getattr(project, field) for field in fields} for project in open_local().projects()]
    if as_json:
        print_json({"items": rows})
    else:
        print_table(rows, "No project is indexed yet.")


@projects.command("delete")
@click.argument("name")
@reporting
def delete_project(name: str, as_json: bool) -> None:
    """Remove a project's graph, vectors and mirror. Its audit records stay."""
    open_local().delete(name)
    say(as_json, {"deleted": name}, f"Deleted {name}.")


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on standard error, if a person is watching it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        current = {"starting": bar.add_task("Starting", total=None)}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in current:
                bar.remove_task(current.popitem()[1])
                current[stage] = bar.add_task(stage.capitalize(), total=None)
            bar.update(current[stage], completed=done, total=total or None)

        yield show


def describe(summary: IndexSummary) -> Iterator[str]:
    from codewitness.text.formatting import one_line

    state = "Up to date:" if summary.unchanged else "Indexed"
    size = f"{_count(summary.files, 'file')}, {_count(summary.symbols, 'symbol')}"
    yield f"{state} {summary.project} at {summary.commit[:20]}: {size}."
    calls = summary.calls
    if total := calls.bound + calls.external + calls.unknown:
        share = (calls.bound + calls.external) / total
        yield (
            f"Calls bound: {share:.0%} ({calls.bound:,} in the project, {calls.external:,} outside it; "
            f"{calls.unknown:,} unknown)."
        )
    if summary.unread:
        yield "Not parsed: " + ", ".join(f"{count:,} {suffix}" for suffix, count in summary.unread.items()) + "."
    for skipped in summary.skipped[:_SKIPS_SHOWN]:
        yield one_line(f"Skipped {skipped.path}: {skipped.reason}")
    if len(summary.skipped) > _SKIPS_SHOWN:
        yield f"Skipped {len(summary.skipped) - _SKIPS_SHOWN:,} more: `codewitness index --json` lists them all."
    if broken := summary.syntax_errors:
        some = ", ".join(broken[:3]) + (", ..." if len(broken) > 3 else "")
        yield one_line(f"Indexed around syntax errors in {_count(len(broken), 'file')}: {some}")
    yield from map(one_line, summary.warnings)


def _import_driver_alone() -> None:
    """Neo4j's driver imports NumPy if it can, which takes as long as all the rest. Nothing here sends it arrays."""
    if "numpy" not in sys.modules:
        sys.modules["numpy"] = None  # type: ignore[assignment]
        try:
            import neo4j  # noqa: F401
        finally:
            del sys.modules["numpy"]


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


COMMANDS = (index, export, projects)
