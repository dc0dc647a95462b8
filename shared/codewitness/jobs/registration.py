"""Turning what a user names as a source into a registered project."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Any

from codewitness.errors import Conflict, InvalidInput, SourceError
from codewitness.records import projects
from codewitness.records.callers import Caller
from codewitness.records.database import Database
from codewitness.records.encoding import storable
from codewitness.records.projects import Credential
from codewitness.source import urls
from codewitness.text.redaction import redact


def source_fields(source: str) -> dict[str, Any]:
    """The `source` to store, and the `credential` if the URL held one."""
    if not source.strip():
        raise InvalidInput("The source is empty. Give a folder or a git URL.")
    if not urls.is_git_url(source):
        path = source if "\0" in source else os.path.realpath(os.path.expanduser(source))
        if storable(path) != path:
            raise InvalidInput(f"The path {storable(path)} is not valid UTF-8. Rename the folder, or set PYTHONUTF8=1.")
        return {"source": path}
    urls.check_url(source)
    url, login = urls.split_credential(source)
    if redact(url) != url:
        # The source is stored as it is, and shown to every key of the project.
        raise InvalidInput(f"{redact(url)} holds a secret. Take it out of the URL, and give it as the token.")
    if login is None:
        return {"source": url}
    username, colon, token = login.partition(":")
    return {"source": url, "credential": Credential(token or None, username) if colon else Credential(login)}


def register_local(
    db: Database,
    caller: Caller,
    source: str,
    name: str | None,
    ref: str | None,
    credential: Credential | None = None,
    *,
    repoint: bool = False,
) -> str:
    """Find or make the project for a source that this machine's user named, and return its name."""
    fields = source_fields(source)
    fields["ref"] = None if ref is None else urls.check_ref(ref)
    if credential:
        fields["credential"] = credential
    if not urls.is_git_url(source) and not Path(fields["source"]).is_dir():
        problem = "is a file, not a folder" if Path(fields["source"]).exists() else "does not exist"
        raise SourceError(f"{source} {problem}. Give a folder or a git URL.")
    name = name or _name_for(db, caller, fields["source"], ref)
    if projects.find(db, name) is None:
        try:
            projects.create(db, caller, name, **fields)
            return name
        except Conflict:
            # Another process may have registered it just now.
            if projects.find(db, name) is None:
                raise
    known = projects.get(db, caller, name)
    if known.source != fields["source"] and not repoint:
        raise Conflict(
            f"The project {name!r} has another source, {known.source}. "
            "Choose another name, or replace that source with --repoint."
        )
    if (known.source, known.ref) != (fields["source"], ref) or "credential" in fields:
        projects.change(db, caller, name, **fields)
    return name


def _name_for(db: Database, caller: Caller, source: str, ref: str | None) -> str:
    """Two folders that are both called `src` must not take each other's place."""
    known = projects.visible(db, caller)
    for project in known:
        if (project.source, project.ref) == (source, ref):
            return project.name
    name = urls.default_project_name(source)
    if any(project.name == name for project in known):
        return f"{name}-{hashlib.sha256(os.fsencode(f'{source} {ref}')).hexdigest()[:6]}"
    return name
