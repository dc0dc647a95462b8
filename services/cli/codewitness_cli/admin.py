"""Commands for keys, the audit log and the health of the components."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from codewitness_cli.common import (
    FAILED,
    NO_ANSWER,
    guarded,
    open_database,
    open_local,
    print_bytes,
    print_json,
    print_table,
    reporting,
    say,
)

if TYPE_CHECKING:
    from codewitness.records.audit_export import Format
    from codewitness.records.callers import Role

_FILTERS = {
    "project": "A project's name.",
    "caller": "Such as key:1a2b3c4d5e6f.",
    "kind": "Such as question, index, webhook or key.",
    "route": "analysis, cypher, search or agent.",
    "outcome": "Such as answered, rejected or failed.",
    "since": "An ISO 8601 date or time, in UTC.",
    "until": "Likewise, and not included.",
    "text": "Words that the question holds.",
}


def _filtering(command: Callable[..., None]) -> Callable[..., None]:
    for name, description in reversed(_FILTERS.items()):
        command = click.option(f"--{name}", help=description)(command)
    return command


@click.group("keys")
def keys_group() -> None:
    """Make, list and revoke API keys."""


@keys_group.command("create")
@click.option("--role", type=click.Choice(["admin", "member", "auditor"]), required=True)
@click.option("--project", "projects", multiple=True, metavar="NAME", help="Limit the key to these projects.")
@click.option("--name", help="Whose key it is, or what it is for.")
@reporting
def create_key(role: Role, projects: Sequence[str], name: str | None, as_json: bool) -> None:
    """Make a key. It is shown only once."""
    import msgspec

    from codewitness.records import callers, keys

    db = open_database()
    key, secret = keys.create(db, callers.local_caller(), role, projects or None, name)
    warnings = keys.warnings_for(db, key)
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    say(as_json, {"key": secret, **msgspec.structs.asdict(key), "warnings": warnings}, secret)


@keys_group.command("list")
@reporting
def list_keys(as_json: bool) -> None:
    """List the keys by id."""
    import msgspec

    from codewitness.records import callers, keys

    found = keys.visible(open_database(), callers.local_caller())
    if as_json:
        print_json({"items": found})
    else:
        print_table(map(msgspec.structs.asdict, found), "There are no keys.")


@keys_group.command("revoke")
@click.argument("key_id", metavar="ID")
@reporting
def revoke_key(key_id: str, as_json: bool) -> None:
    """Revoke a key by its id."""
    from codewitness.records import callers, keys

    keys.revoke(open_database(), callers.local_caller(), key_id)
    say(as_json, {"revoked": key_id}, f"Revoked {key_id}.")


@click.group("audit")
def audit_group() -> None:
    """Read, check and erase from the audit log."""


@audit_group.command()
@click.option("--head", metavar="NUMBER:HASH", help="A head printed earlier, to catch a cut tail or a rewritten log.")
@reporting
def verify(head: str | None, as_json: bool) -> int:
    """Check the hash chain and the stored source, and print the chain's head."""
    from codewitness.records import audit

    result = audit.verify(open_database(), head)
    intact = f"The chain is intact. Events: {result.events:,}. Erased: {result.erased:,}.\nHead: {result.head}"
    broken = f"The chain is broken. {result.problem}" if result.first_bad else str(result.problem)
    say(as_json, result, intact if result.intact else broken)
    return 0 if result.intact else NO_ANSWER


@audit_group.command("list")
@_filtering
@click.option("--limit", type=int, default=20, show_default=True)
@click.option("--cursor", help="The `next` of an earlier page.")
@reporting
def list_events(limit: int, cursor: str | None, as_json: bool, **filters: str | None) -> None:
    """List events, newest first."""
    from codewitness.records import audit_log, callers

    page = audit_log.page(open_database(), callers.local_caller(), audit_log.Filters(**filters), cursor, limit)
    if as_json:
        print_json(page)
    else:
        fields = ("seq", "at", "kind", "caller", "outcome", "id", "summary")
        print_table(({field: getattr(event, field) for field in fields} for event in page.items), "No event matches.")


@audit_group.command("export")
@_filtering
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
@guarded
def export_events(form: Format, **filters: str | None) -> None:
    """Write the matching events to standard output."""
    from codewitness.records import audit_export, audit_log, callers

    print_bytes(audit_export.export(open_database(), callers.local_caller(), audit_log.Filters(**filters), form))


@audit_group.command()
@click.argument("seq", type=int)
@click.option("--reason", required=True, help="Kept in the log.")
@reporting
def erase(seq: int, reason: str, as_json: bool) -> None:
    """Erase the text of the event with this number, and of its replays. The chain still verifies."""
    replays = [each for each in open_local().erase(seq, reason) if each != seq]
    more = f", and of its replays: {', '.join(map(str, replays))}" if replays else ""
    say(as_json, {"erased": seq, "replays": replays}, f"Erased the text of event {seq}{more}.")


@audit_group.command()
@click.option("--days", type=click.IntRange(0, 20_000), required=True, help="How many days of text to keep.")
@reporting
def retain(days: int, as_json: bool) -> None:
    """Erase the text of all older events, and the stored source that only they needed."""
    count = open_local().retain(days)
    say(as_json, {"erased": count}, f"Events whose text was erased: {count:,}.")


@click.command()
@reporting
def doctor(as_json: bool) -> int:
    """Check each configured component."""
    from codewitness_cli.doctor import examine

    findings = examine(open_local().backends)
    healthy = all(finding["status"] != "down" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "components": findings})
    else:
        print_table(findings, "")
    return 0 if healthy else FAILED


COMMANDS = (keys_group, audit_group, doctor)
