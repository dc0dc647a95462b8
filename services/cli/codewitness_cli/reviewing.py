"""Commands for a branch and for CI: `review` and `check`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from codewitness.errors import InvalidInput
from codewitness_cli.asking import limit_for, limit_option, prepare, show
from codewitness_cli.common import (
    NO_ANSWER,
    load_settings,
    print_bytes,
    print_json,
    projects_option,
    reporting,
    run_once,
)

if TYPE_CHECKING:
    from codewitness.answer import Limit, Record
    from codewitness.client import Codewitness
    from codewitness_cli.remote import Remote


def _shared_options(command: Callable[..., int]) -> Callable[..., None]:
    forms = click.Choice(["markdown", "sarif", "csv", "json", "text"])
    form = click.option("--format", "form", type=forms, help="A comment for a pull request, SARIF, or only the rows.")
    repo = click.option("--repo", metavar="SOURCE", help="The folder or git URL. The default is the current folder.")
    return repo(projects_option(form(limit_option(reporting(command)))))


@click.command()
@click.option("--base", metavar="REF", help="The branch to merge into, or a range such as main...HEAD.")
@click.option("--tests", is_flag=True, help="Print only the test files to run, one a line.")
@_shared_options
def review(
    base: str | None,
    tests: bool,
    repo: str | None,
    projects: Sequence[str],
    form: str | None,
    limit: Limit | None,
    as_json: bool,
) -> int:
    """Show what the working tree changes since its merge base. Exits with 3 if it breaks a rule."""
    if tests and (form or limit):
        raise InvalidInput("--tests prints every file to run, so it takes no --format or --limit.")
    asker, names, own = _prepare(repo, projects)
    given = {"base": base, "tests": tests, "repository": own, "limit": "all" if tests else _limit(form, limit)}
    record = asker.analyse("review", projects=names, **{name: value for name, value in given.items() if value})
    if tests and not as_json and record.outcome == "answered":
        _print_test_files(record)
        return 0
    return _show(asker, record, form, as_json)


@click.command()
@_shared_options
def check(repo: str | None, projects: Sequence[str], form: str | None, limit: Limit | None, as_json: bool) -> int:
    """Run the rules of .codewitness.toml. Exits with 3 if one is broken or cannot be read."""
    asker, names, _ = _prepare(repo, projects)
    rows: dict[str, Any] = {"limit": most} if (most := _limit(form, limit)) else {}
    return _show(asker, asker.analyse("check", projects=names, **rows), form, as_json)


def _prepare(repo: str | None, projects: Sequence[str]) -> tuple[Codewitness | Remote, Sequence[str], str | None]:
    """Also gives the project under review, where there are several: that of `repo`, or else the first named."""
    from codewitness.jobs.registration import source_fields
    from codewitness_cli.remote import Remote

    run_once()
    named = [name for name in projects if name != "*"]
    if repo is None and not named and not load_settings().server_url:
        repo = "."
    asker, names = prepare(repo, projects)
    if len(names) == 1 and "*" not in names:
        return asker, names, None
    if repo and not isinstance(asker, Remote):
        source = source_fields(repo)["source"]
        named = [each.name for each in asker.projects() if each.source == source and each.name in names]
    return asker, names, next(iter(named), None)


def _limit(form: str | None, limit: Limit | None) -> Limit | None:
    """A comment and a SARIF log count all the rows."""
    return limit_for("json" if form in ("markdown", "sarif") else form, limit)


def _print_test_files(record: Record) -> None:
    from codewitness.text.formatting import one_line

    for caveat in record.caveats:
        if caveat.code in ("all_tests", "wider_tests", "update_failed", "other_projects", "other_users"):
            click.echo(f"Note: {one_line(caveat.message)}", err=True)
    if not (record.complete and record.rows):
        click.echo(f"Note: {one_line((record.answer or '').splitlines()[0])}", err=True)
    # A runner would take a name that starts with a dash for an option, and pytest one with `@` for a list of them.
    paths = (f"./{row['path']}" if row["path"].startswith(("-", "@")) else row["path"] for row in record.rows)
    print_bytes(f"{one_line(path)}\n".encode() for path in paths)


def _show(asker: Codewitness | Remote, record: Record, form: str | None, as_json: bool) -> int:
    if as_json or form not in ("markdown", "sarif") or record.outcome != "answered":
        show(asker, record, None if form == "sarif" else form, as_json)
    elif form == "markdown":
        from codewitness_cli.comment import comment

        print_bytes([comment(record).encode(), b"\n"])
    else:
        from codewitness_cli.sarif import sarif

        print_json(sarif(record))
    has_failed = record.outcome != "answered" or any(row.get("rule") for row in record.rows)
    return NO_ANSWER if has_failed else 0


COMMANDS = (review, check)
