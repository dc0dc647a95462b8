"""A project's files at one commit, whether just scanned or stored in a snapshot."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from codewitness import languages
from codewitness.errors import NotFound, StoreUnavailable
from codewitness.languages import unread
from codewitness.records import projects, snapshots
from codewitness.source.classify import as_shown
from codewitness.source.documentation import is_documentation, is_named_for_secrets, without_secrets
from codewitness.source.origins import Origin, open_origin
from codewitness.source.scanning import Scan

if TYPE_CHECKING:
    from codewitness.records.database import Database
    from codewitness.stores.backends import Backends

NOTES_FILE = ".codewitness.md"


@dataclass
class Sources:
    db: Database
    project: str
    commit: str
    files: dict[str, str]
    """The digest of each file's text, by path."""
    skipped: dict[str, str]
    texts: dict[str, str] = field(default_factory=dict)
    """By digest. The rest are fetched from the database when they are needed."""

    @classmethod
    def from_scan(cls, db: Database, project: str, scan: Scan) -> Sources:
        return cls(db, project, scan.commit, scan.files, scan.skipped, scan.texts)

    @classmethod
    def from_snapshot(cls, db: Database, snapshot: snapshots.Snapshot) -> Sources:
        skipped = {entry["path"]: entry["reason"] for entry in snapshot.summary.get("skipped", ())}
        return cls(db, snapshot.project, snapshot.commit, snapshots.files(db, snapshot.id), skipped)

    def fetch(self, digests: Collection[str]) -> None:
        """Bring these texts into `texts`, with few queries."""
        missing = {digest for digest in digests if digest not in self.texts}
        self.texts.update(snapshots.texts(self.db, missing))
        if any(digest not in self.texts for digest in missing):
            raise StoreUnavailable(f"Stored source of {self.project} was pruned while it was being read. Try again.")

    def text_of(self, digest: str) -> str:
        self.fetch([digest])
        return self.texts[digest]

    def read(self, path: str) -> str:
        if path not in self.files:
            raise NotFound(f"{path[:200]!r} is not an indexed file of {self.project} at {self.commit[:12]}.")
        # An earlier release stored manifests with their credentials.
        return as_shown(path, self.text_of(self.files[path]))


def is_wanted(path: str) -> bool:
    """Whether a snapshot stores this file."""
    is_parsed = languages.dialect_of(path) is not None or languages.is_manifest(path)
    if is_documentation(path) and not is_named_for_secrets(path):
        return True
    return is_parsed or path == NOTES_FILE or unread.unread_type(path) is not None


def kept_text(path: str, text: str) -> str:
    """What a snapshot stores of a file. Configuration may hold secrets, so only what is needed of it is kept."""
    is_configuration = _is_configuration(path)
    if languages.is_deployment_file(path):
        from codewitness.frameworks.deployment.files import reduced

        return reduced(path, text, unread.dotted_names(text) if is_configuration else "")
    if is_configuration:
        return unread.dotted_names(text)
    return without_secrets(text) if is_documentation(path) else text


def is_reduced(path: str) -> bool:
    """Whether only some names and addresses are stored of this file."""
    return _is_configuration(path) or languages.is_deployment_file(path)


def _is_configuration(path: str) -> bool:
    found = unread.unread_type(path)
    if found and found.kind == "script":
        return is_named_for_secrets(path)
    return found is not None and found.kind == "configuration"


def origin_of(backends: Backends, project: projects.Project) -> Origin:
    def credential() -> str | None:
        stored = projects.credential(backends.db, project.name)
        if stored is None:
            return None
        is_web = project.source.lower().startswith(("http://", "https://"))
        token = f"{stored.username}:{stored.token or ''}" if stored.username else stored.token
        return (token or stored.deploy_key) if is_web else (stored.deploy_key or token)

    return open_origin(backends.settings, project.name, project.source, project.ref, credential)
