"""Commands that give an answer record."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from codewitness.errors import InvalidInput
from codewitness.text.decoding import decode
from codewitness_cli.common import (
    NO_ANSWER,
    guarded,
    load_settings,
    open_asker,
    open_local,
    open_local_with_graph,
    print_bytes,
    print_json,
    print_table,
    projects_option,
    reporting,
    run_once,
)
from codewitness_cli.indexing import describe, progress_bar

if TYPE_CHECKING:
    from codewitness.answer import Limit, Record
    from codewitness.client import Codewitness
    from codewitness_cli.remote import Remote

repo_option = click.option("--repo", metavar="SOURCE", help="Index or refresh this folder or git URL first.")


def answering(command: Callable[..., int | None]) -> Callable[..., None]:
    """Gives a command `form`, `limit` and `as_json`."""
    choices = click.Choice(["markdown", "csv", "json", "text"])
    form = click.option("--format", "form", type=choices, help="Print only the rows, in this form.")
    return form(limit_option(reporting(command)))


def limit_option(command: Callable[..., None]) -> Callable[..., None]:
    return click.option("--limit", callback=_read_limit, metavar="N|all", help="The most rows to give.")(command)


def _read_limit(_context: click.Context, _option: click.Parameter, text: str | None) -> Limit | None:
    if text is None:
        return None
    if text == "all":
        return "all"
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise click.BadParameter("Give a number from 1 up, or `all`.")
    return int(text)


def limit_for(form: str | None, limit: Limit | None) -> Limit | None:
    """A program that reads CSV or JSON would take a cut list for the whole."""
    return limit or ("all" if form in ("csv", "json") else None)


@click.command()
@click.argument("question", required=False)
@repo_option
@projects_option
@answering
def ask(
    question: str | None,
    repo: str | None,
    projects: Sequence[str],
    form: str | None,
    limit: Limit | None,
    as_json: bool,
) -> int:
    """Answer a question. With none, open a prompt."""
    if question is None and not sys.stdin.isatty():
        question = _piped_text()
    if question is not None:
        run_once()
    asker, names = prepare(repo, projects)
    answer = partial(asker.ask, projects=names, limit=limit_for(form, limit))
    if question is not None:
        return show(asker, answer(question), form, as_json)
    from codewitness_cli.prompt import converse

    converse(load_settings(), answer, lambda it: show(asker, it, form, as_json))
    return 0


@click.command()
@click.argument("query")
@projects_option
@click.option("--param", "pairs", multiple=True, metavar="NAME=JSON", help="A parameter. Repeat it for several.")
@click.option("--check", is_flag=True, help="Only judge the query. This needs no project.")
@answering
def cypher(
    query: str,
    projects: Sequence[str],
    pairs: Sequence[str],
    check: bool,
    form: str | None,
    limit: Limit | None,
    as_json: bool,
) -> int:
    """Send your own Cypher through the gate and run it."""
    parameters = {name: _json_value(name, text) for name, text in _split(pairs).items()}
    if check:
        return _judge(query, parameters or None, as_json)
    asker = open_asker()
    return show(asker, asker.cypher(query, parameters=parameters, projects=projects, limit=limit), form, as_json)


@click.command()
@click.argument("text")
@repo_option
@projects_option
@answering
def search(
    text: str, repo: str | None, projects: Sequence[str], limit: Limit | None, form: str | None, as_json: bool
) -> int:
    """Find code by what it does, best first."""
    asker, names = prepare(repo, projects)
    return show(asker, asker.search(text, limit=limit or 10, projects=names), form, as_json)


@click.command()
@click.argument("name", required=False)
@click.argument("pairs", nargs=-1, metavar="[ARGUMENT=VALUE]...")
@repo_option
@projects_option
@answering
def analysis(
    name: str | None,
    pairs: Sequence[str],
    repo: str | None,
    projects: Sequence[str],
    form: str | None,
    limit: Limit | None,
    as_json: bool,
) -> int:
    """Run an analysis by name, or list them.

    \b
    For example:  codewitness analysis blast_radius symbol=Cart.total depth=3
    """
    if name is None:
        _list_analyses(as_json)
        return 0
    arguments = _split(pairs)
    if rows := limit_for(form, limit):
        arguments.setdefault("limit", str(rows))
    if "projects" in arguments:
        raise InvalidInput("Name projects with --project.")
    asker, names = prepare(repo, projects)
    return show(asker, asker.analyse(name, projects=names, **arguments), form, as_json)


@click.command()
@click.argument("record_id", metavar="ID")
@click.option("--latest", is_flag=True, help="Ask again at today's commit instead, and show the difference.")
@answering
def replay(record_id: str, latest: bool, form: str | None, limit: Limit | None, as_json: bool) -> int:
    """Run a recorded query again at its commit, and say whether the rows are the same."""
    asker = open_asker()
    return show(asker, asker.replay(record_id, latest=latest, limit=limit), form, as_json)


@click.command()
@repo_option
@projects_option
@guarded
def mcp(repo: str | None, projects: Sequence[str]) -> None:
    """Serve the tools to a coding agent, over standard input and output."""
    from codewitness_cli.mcp_server import serve_tools

    if repo is None:
        serve_tools(open_asker(), lambda: projects)
    else:
        witness = open_local()
        serve_tools(witness, lambda: refresh(witness, repo, projects, quiet=True))


def prepare(repo: str | None, projects: Sequence[str]) -> tuple[Codewitness | Remote, Sequence[str]]:
    """Whom to ask, and about which projects."""
    if repo is None:
        return open_asker(), projects
    witness = open_local_with_graph()
    return witness, refresh(witness, repo, projects)


def refresh(witness: Codewitness, repo: str, projects: Sequence[str], *, quiet: bool = False) -> list[str]:
    """Index `repo`. A lone `--project` names it, unless that is the name of another source."""
    from codewitness.jobs.registration import source_fields

    known = {project.name: project for project in witness.projects()}
    name = projects[0] if len(projects) == 1 else None
    if name in known and known[name].source != source_fields(repo)["source"]:
        name = None
    ref = known[name].ref if name in known else None
    with progress_bar() as progress:
        summary = witness.index(repo, project=name, ref=ref, progress=progress)
    if not (quiet or summary.unchanged):
        click.echo("\n".join(describe(summary)), err=True)
    return sorted({summary.project, *projects})


def show(asker: Codewitness | Remote, record: Record, form: str | None, as_json: bool) -> int:
    """Print a record and return the exit status."""
    if as_json:
        print_json(record)
    else:
        from codewitness.text.formatting import format_rows
        from codewitness_cli import display
        from codewitness_cli.remote import Remote

        if form:
            display.print_notes(record)
            text = format_rows(record.rows, form) or ("[]" if form == "json" else "")
            if text:
                print_bytes([text.encode(), b"\n"])
        else:
            sources = {} if isinstance(asker, Remote) else {each.name: each.source for each in asker.projects()}
            display.print_record(record, sources)
    return 0 if record.outcome == "answered" else NO_ANSWER


def _judge(query: str, parameters: dict[str, Any] | None, as_json: bool) -> int:
    from codewitness import cypher as gate
    from codewitness.text.formatting import one_line

    verdict = gate.check(query, limits=gate.Limits.from_settings(load_settings()), parameters=parameters)
    if as_json:
        print_json(verdict.to_dict())
    else:
        notes = [*verdict.repairs, *(error.message for error in verdict.errors)]
        lines = [verdict.verdict, *(f"- {note}" for note in notes), *(verdict.cypher or "").splitlines()]
        click.echo("\n".join(map(one_line, lines)))
    return NO_ANSWER if verdict.verdict == "reject" else 0


def _list_analyses(as_json: bool) -> None:
    from codewitness import analyses

    if as_json:
        print_json({"items": [each.to_dict() for each in analyses.catalog()]})
        return
    rows = []
    for each in analyses.catalog():
        arguments = " ".join(it.name if it.required else f"[{it.name}]" for it in each.parameters)
        rows.append({"name": each.name, "arguments": arguments, "description": each.description})
    print_table(rows, "")


def _piped_text() -> str:
    text = decode(sys.stdin.buffer.read(1_000_000))
    if text is None:
        raise InvalidInput("Standard input is not text.")
    return text.strip()


def _split(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair[1:]:
            raise InvalidInput(f"Write {pair[:60]!r} as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def _json_value(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        example = f"""--param '{name}="{text[:40]}"'"""
        raise InvalidInput(f"The value of {name} is not JSON. A string needs quotes, as in {example}.") from None


COMMANDS = (ask, cypher, search, analysis, replay, mcp)
