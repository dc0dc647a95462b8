"""Nouns that the graph has no label for, such as `controllers`, read by the marks that this index has of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.query.form import SORTS, AnyOf, Condition, Form, Has, Not, Related
from codewitness.analyses.query.planner import Planner
from codewitness.english.meanings import described_as, description_in
from codewitness.english.naming import Misfit

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_BY_EDGES = {
    "handler": Form("definition", where=(Related("handles"),)),
    "view": Form("definition", where=(Related("handles"),)),
    "model": Form("class", where=(Related("maps_to"),)),
    "entity": Form("class", where=(Related("maps_to"),)),
    "migration": Form("module", where=(Has("path", "contains", "migrat"),)),
    "component": Form(where=(Has("is_component"),)),
}
_SYNONYMS = {"exception": ("exception", "error"), "error": ("exception", "error"), "task": ("task", "job")}
_SIDES = {
    "frontend": ("frontend", "front-end", "front_end", "client", "ui", "webapp", "web"),
    "backend": ("backend", "back-end", "back_end", "server", "api"),
}


def with_roles(reader: SnapshotReader, form: Form) -> Form:
    """The form with what each word such as `controllers` or `backend` stands for in this index."""
    if form.kind == "service" and len(resources.of_labels(reader, ("Service",))) < 2:
        form = form.but(kind="code").having(described_as("service"))
    if form.kind == "project" and len(reader.snapshots) == 1 and any(_marks(reader, "repository")):
        form = form.but(kind="code").having(described_as("repository"))
    for condition in form.where:
        if word := description_in(condition):
            form = _with_role(reader, form.but(where=tuple(each for each in form.where if each != condition)), word)
    return form


def as_object(reader: SnapshotReader, form: Form) -> Form:
    """`the backend` is its folder."""
    meant = form if form.symbol else with_roles(reader, form)
    match meant:
        case Form("code", None, (Related("within", folder),)) if meant != form:
            return folder
    return meant


def _with_role(reader: SnapshotReader, form: Form, word: str) -> Form:
    singular = re.sub("(?<=[^s])s$", "", re.sub("ies$", "y", word))
    if _is_borne_out(singular, form):
        return form
    if form.kind == "route" and word not in _SIDES:
        return _under_url(reader, form, singular)
    if (word in _SIDES or form.kind != "code") and (place := _side(reader, word)):
        return form.having(Related("within", place))
    if word in _SIDES and (project := _side_project(reader, word)):
        return form.having(Has("project", "=", project))
    if word in _SIDES:
        raise Misfit(f"It is not clear which folder is the {word}. Name the folder.")
    meant = _role(reader, singular)
    if set(SORTS[form.kind].labels).isdisjoint(SORTS[meant.kind].labels):
        raise Misfit(f"`{word}` is not a kind of {form.kind} that the index knows.")
    return form.but(kind=meant.kind if form.kind == "code" else form.kind).having(*meant.where)


def _under_url(reader: SnapshotReader, routes: Form, word: str) -> Form:
    """`admin routes` have that word in their URL. Where none has `api`, all are the API."""
    has_word = [f"/{word}" in route.name for route in resources.of_labels(reader, ("Route",))]
    if word == "api" and (all(has_word) or not any(has_word)):
        return routes
    if not any(has_word):
        raise Misfit(f"No route has `{word}` in its URL.")
    return routes.having(Has("url", "contains", f"/{word}"))


def _is_borne_out(word: str, form: Form) -> bool:
    """`the schedulers that extend AsyncScheduler` are simply its subclasses, and what is raised is an exception."""
    for condition in form.where:
        match condition:
            case Related("raised_by" | "caught_by" | "inherits") if word in ("exception", "error"):
                return True
            case Related("inherits" | "implements", Form(symbol=str(base))) if word in base.lower():
                return True
            case Has("decorators", "contains") if word in ("handler", "hook", "view", "callback", "task", "command"):
                return True
    return False


def _role(reader: SnapshotReader, word: str) -> Form:
    """Raises `Misfit` if nothing in the index bears the word out."""
    if word in _BY_EDGES and _exists(reader, _BY_EDGES[word]):
        return _BY_EDGES[word]
    marks = [mark for each in _SYNONYMS.get(word, (word,)) for mark in _marks(reader, each)]
    if not marks:
        raise Misfit(f"`{word}` is not a kind of thing that the index knows.")
    marked = marks[0] if len(marks) == 1 else AnyOf(tuple(marks))
    decorators = tuple(mark for mark in marks if isinstance(mark, Has) and mark.property == "decorators")
    if not decorators or not _exists(reader, Form("function", where=(AnyOf(decorators),))):
        return Form("class", where=(marked,))
    return Form("definition" if len(decorators) < len(marks) else "function", where=(marked,))


def _side(reader: SnapshotReader, word: str) -> Form | None:
    """The one service or folder that a word names, as in `the backend` or `billing code`."""
    for name in _SIDES.get(word, (word,)):
        services = [each for each in resources.of_labels(reader, ("Service",)) if each.name == name and each.path]
        folders = [each for each in names.folders(reader) if each.name == name]
        if places := services or [each for each in folders if each.path == name] or folders:
            return Form(symbol=f"{places[0].path}/") if len(places) == 1 else None
    return None


def _side_project(reader: SnapshotReader, word: str) -> str | None:
    """The one of several projects that is the `frontend` or the `backend`, as `shop-web` is."""
    projects = [each.project for each in reader.snapshots]
    found = [name for name in projects if any(each in re.split("[-_.]", name) for each in _SIDES[word])]
    return found[0] if len(found) == 1 and len(projects) > 1 else None


def _marks(reader: SnapshotReader, word: str) -> Iterator[Condition]:
    """A class is named for its role or has a base that is, or a decorator gives it the role."""
    ending = word.capitalize()
    for spelling in {"Viewset": ("ViewSet",), "Dto": ("Dto", "DTO")}.get(ending, (ending,)):
        named = Has("name", "ends_with", spelling)
        derived = Related("inherits", Form("anything", where=(named,)), "any")
        if _exists(reader, Form("class", where=(named,))):
            yield named
        if _exists(reader, Form("class", where=(derived, Not(named)))):
            yield derived
    for decorator in names.all_decorators(reader):
        if "." not in decorator and (decorator.endswith(ending) or decorator.split("_")[-1] == word):
            yield Has("decorators", "contains", decorator)


def _exists(reader: SnapshotReader, form: Form) -> bool:
    planner = Planner(reader)
    return bool(planner.vertices(planner.plan(form)))
