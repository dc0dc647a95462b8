"""Answers from the files themselves what the graph has no node for: a quoted text, a value, or a manifest."""

from __future__ import annotations

import re
from collections.abc import Sequence

from codewitness.analyses.dependents import required_under
from codewitness.analyses.lookup import texts
from codewitness.analyses.lookup.linking import SUBJECTS, meanings
from codewitness.analyses.query.form import Form, Has, Related
from codewitness.english.conditions import IS_PROPERTY, holding
from codewitness.english.costs import PREFERRED
from codewitness.english.kinds import USED
from codewitness.english.marks import status
from codewitness.english.naming import Naming
from codewitness.english.parts import Request
from codewitness.english.roles import as_object
from codewitness.english.stand_ins import topic_in
from codewitness.english.tokens import Token, masked
from codewitness.snapshot.reader import SnapshotReader

_CLUES = {
    "database": ("django.db.backends", "jdbc:"),
    "port": ("PORT",),
    "pages": ("createFileRoute(", 'path="/', "path: '/", 'path: "/'),
    "go": ("go 1.",),
    "java": ("java.version", "sourceCompatibility", "JavaLanguageVersion", "maven.compiler.source"),
    "python": ("requires-python", "python_requires", "python = ", "python_version"),
    "node": ('"node":',),
    "net": ("TargetFramework",),
}
"""The texts with which projects state what they are built on."""
_ASKS_FOR_A_PLACE = (
    r"\b(?:where|who|(?:which|what) (?:code|line|(?:file|template|function)s?|\w+s (?:it|this|that)))\b([^?.]*)"
)
_ONLY_ASKS_WHERE = r"""(?x)
    (?:[ ](?: <name> | \d+ | does | do | is | are | gets? | we | it | that | this | the | an? | in | from
        | code | error | exception | message | key | string | text | status | setting | header | cookie
        | comes? | coming | raise[sd]? | throw[sn]? | return(?:s|ed)? | show[sn]? | print(?:s|ed)? | sends? | sent
        | use[sd]? | sets? | reads? | contains? | mentions? | appears? | lives? | has | have
    ))*[ ]"""
"""What may follow. Any other word would be a condition, and would be dropped."""
_NARROWS = r"\b(?:not|no|never|without|except|outside|only|missing|lacks?|how many|why|tests?|defined)\b"
_MOST_LINES = 25


def sought_text(reader: SnapshotReader, tokens: Sequence[Token]) -> Form | None:
    """Whoever quotes a message, a key or a status and asks where it is wants the few places that hold it."""
    quoted = [each for each in tokens if each.kind == "code" or (each.number or 0) in range(400, 600)]
    text = masked(tokens)
    asking = re.search(_ASKS_FOR_A_PLACE, text)
    if len(quoted) != 1 or not (asking and re.fullmatch(_ONLY_ASKS_WHERE, asking[1])) or re.search(_NARROWS, text):
        return None
    [token] = quoted
    lines = len(list(texts.occurrences(reader, token.text)))
    if lines > _MOST_LINES or meanings(reader, token.text, (*SUBJECTS, "Folder")) or not (lines or token.number):
        return None
    held = status(token.number) if token.number else holding(token.text)
    kind = "module" if re.search(r"\b(?:file|template)s?\b", text) else "code"
    return Form(kind, where=(held,)) if held else None


def outside_code(naming: Naming, form: Form) -> Request | None:
    """The lines of a text that a list of code would miss. A list of files must miss none of them."""
    match form:
        case Form("code" | "module", None, (Has("text", _, str(text)),), None, None, None):
            found = list(texts.occurrences(naming.reader, text))
            in_code = texts.holders(naming.reader, found, ("Module",))
            if len(in_code) < len(found) and (form.kind == "module" or not in_code):
                return _lines_with(text)
    return None


def built_on(naming: Naming, form: Form) -> Request | None:
    clues = (clue for each in form.where for clue in _CLUES.get(topic_in(each).lower(), ()))
    clue = next(filter(naming.occurs, clues), None) if form.kind == "package" else None
    return _lines_with(clue) if clue else None


def requirements(naming: Naming, form: Form) -> Request | None:
    """What is in a manifest, or the packages of a folder that has one."""
    if form.count or len(form.where) != 1 or form.kind not in ("code", "module", "package"):
        return None
    links = form.links("within", *USED) if form.kind == "package" else form.links("within")
    if not (links and links[0].to.symbol):
        return None
    places = naming.symbols(as_object(naming, links[0].to), "within")
    folders = [each.path or "" for each in places if form.kind == "package" and each.label in ("Folder", "Service")]
    paths = folders if places else naming.files_named(links[0].to.symbol)
    if len(paths) != 1 or not required_under(naming.reader, paths[0]):
        return None
    naming.cost += PREFERRED
    return Request("requirements", (("path", paths[0]),))


def fields_of_a_value(naming: Naming, form: Form) -> Request | None:
    """Those of a schema of zod, say, are in its source alone."""
    is_of_fields = form.kind in ("field", "symbol") or IS_PROPERTY in form.where
    match form.without(IS_PROPERTY):
        case Form(where=(Related("within", value),), count=None) if is_of_fields and value.symbol:
            return Request("source", (("symbol", value),)) if naming.labels(value) == {"Variable"} else None
    return None


def default_of(naming: Naming, request: Request) -> Request | None:
    """A setting that is not one variable has its default on the lines that read it."""
    if request.analysis != "source" or not naming.says("value|default|set$"):
        return None
    [setting] = request.names
    is_one = len(naming.meanings(setting.but(kind="variable"))) == 1
    is_read = not is_one and naming.labels(setting) <= {"EnvVar", "Variable"} and naming.occurs(setting.symbol or "")
    return _lines_with(setting.symbol or "") if is_read else None


def _lines_with(text: str) -> Request:
    return Request("occurrences", (("text", text),))
