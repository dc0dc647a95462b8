"""Groups of relations, kinds and labels that are treated alike."""

from __future__ import annotations

from collections.abc import Iterable

from codewitness.analyses.query.form import SORTS, Kind

KINSHIP = ("inherits", "inherited_by", "implements", "implemented_by", "overrides", "overridden_by")
PLACEMENTS = ("within", "defined_by", "contains", "defines")
USING = ("imports", "uses", "calls", "requests")
USED = ("imported_by", "used_by", "called_by", "requested_by", "required_by")
FOLDER_KINDS = ("folder", "service", "project")
FILE_KINDS = ("module", *FOLDER_KINDS)
FILES = {"Module", "Folder", "Service", "Project"}
RESOURCES = {"Route", "Table", "Topic", "EnvVar"}

_KIND_OF_LABELS: dict[frozenset[str], Kind] = {
    **{frozenset({label}): label.lower() for label in (*RESOURCES, *FILES, "Function", "Package", "Middleware")},
    frozenset({"Class"}): "type",
    frozenset({"Class", "Function", "Variable"}): "symbol",
}


def kind_of(labels: Iterable[str]) -> Kind:
    return _KIND_OF_LABELS.get(frozenset(labels), "code")


def is_of_label(kind: Kind, label: str) -> bool:
    return SORTS[kind].labels == (label,)


def may_be(kind: Kind, labels: Iterable[str]) -> bool:
    """Whether things of the kind can have one of the labels."""
    return any(label in SORTS[kind].labels for label in labels)
