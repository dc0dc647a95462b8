"""The files that may hold or name code but are not parsed, and the names that they mention."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from codewitness.languages import dialect_of, is_deployment_file, is_manifest
from codewitness.text.names import NAME

Kind = Literal["code", "component", "script", "template", "configuration"]

_WEB = ("javascript", "typescript")
_JVM = ("java", "kotlin", "scala")
_NATIVE = ("c", "cpp")
_FAMILIES = (_WEB, _JVM, _NATIVE)


class UnreadType(NamedTuple):
    kind: Kind
    reaches: tuple[str, ...] | None
    """The languages whose symbols such a file can use. None stands for all."""


_SUFFIXES = {
    "zig nim d v cr cu f f90 f95 hs ml pas adb asm s": UnreadType("code", _NATIVE),
    "m mm": UnreadType("code", (*_NATIVE, "swift")),
    "groovy clj cljc aj": UnreadType("code", _JVM),
    "coffee cljs elm res purs": UnreadType("code", _WEB),
    "pyx pxd": UnreadType("code", ("python", *_NATIVE)),
    "fs fsx vb": UnreadType("code", ("csharp",)),
    "ex exs erl gleam pl pm r jl rkt scm lisp el tcl sol gd cob": UnreadType("code", ()),
    "astro mdx": UnreadType("component", _WEB),
    "razor cshtml": UnreadType("component", ("csharp",)),
    "sh bash zsh fish ps1 bat cmd": UnreadType("script", ()),
    "html htm xhtml j2 jinja jinja2 tmpl tpl mustache liquid": UnreadType("template", None),
    "erb haml slim jbuilder builder": UnreadType("template", ("ruby", *_WEB)),
    "twig blade.php": UnreadType("template", ("php", *_WEB)),
    "mako": UnreadType("template", ("python",)),
    "gohtml gotmpl templ": UnreadType("template", ("go",)),
    "ejs hbs pug njk": UnreadType("template", _WEB),
    "jsp ftl vm": UnreadType("template", (*_JVM, *_WEB)),
    "yml yaml toml ini cfg conf xml xaml fxml properties": UnreadType("configuration", None),
}
_TYPES = {suffix: found for suffixes, found in _SUFFIXES.items() for suffix in suffixes.split()}
_PLAIN = (".txt", ".eml", ".ics", ".svg")
"""Templates only in a folder of that name, as the text of an email is."""
_MARKUP = (".html", ".htm", ".xhtml", ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".erb", ".twig", ".ejs", ".njk")
"""Templates that are mostly prose. In the others, any word may be code."""
_CODE_IN_MARKUP = re.compile(
    r"""\{\{[^}]*+|\{%[^%]*+|<%(?:[^%]|%(?!>))*+|[$*\#]\{[^}]*+|<script\b(?:[^<]|<(?!/script))*+"""
    r"""|\s(?:on\w+|[(\[*@:][\w.:-]+[)\]]?|(?:x|v|ng|data)-[\w.:-]+)=(?:"[^"]*+|'[^']*+)"""
    # A template's block may be part of a script whose tags are in another file.
    r"|\b\w++(?=\()"
)
_DOTTED_NAME = re.compile(r"(?<![\w./+@-])[A-Za-z_]\w{0,59}(?:(?:\.|::?|\\{1,2})[A-Za-z_]\w{0,59})+(?![\w/+=@-])")
_ABOUT_A_SECRET = re.compile(r"passw|pwd|secret|token|key|credential|://", re.IGNORECASE)


def unread_type(path: str) -> UnreadType | None:
    is_plain_template = path.endswith(_PLAIN) and "/templates/" in f"/{path}"
    found = _TYPES.get("html" if is_plain_template else suffix_of(path))
    if found is None or dialect_of(path) or path.endswith("-lock.yaml"):
        return None
    return None if is_manifest(path) and not is_deployment_file(path) else found


def is_template(path: str) -> bool:
    """Razor's count too, though they are also code."""
    found = unread_type(path)
    return path.endswith(".cshtml") or (found is not None and found.kind == "template")


def count_unread(paths: Iterable[str]) -> dict[str, int]:
    """The files of code and the templates, by suffix, the most frequent first."""
    types = {path: found for path in paths if (found := unread_type(path))}
    counts = Counter(f".{suffix_of(path)}" for path, found in types.items() if found.kind != "configuration")
    return dict(counts.most_common())


def suffix_of(path: str) -> str:
    if path.endswith(".blade.php"):
        return "blade.php"
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def family_of(language: str) -> tuple[str, ...]:
    """The languages whose code can use each other's symbols."""
    return next((family for family in _FAMILIES if language in family), (language,))


def mentions(path: str, text: str) -> dict[str, int]:
    """Each name that an unread file mentions, with the first line that does."""
    found: dict[str, int] = {}
    for number, line in enumerate(code_in(path, text).split("\n"), 1):
        for name in NAME.findall(line):
            found.setdefault(name, number)
    return found


def dotted_names(configuration: str) -> str:
    """Only names such as `app.tasks:clean`, each on its line. The rest may be secret, and is never stored."""
    lines = ("" if _ABOUT_A_SECRET.search(line) else line for line in configuration.split("\n"))
    return "\n".join(" ".join(_DOTTED_NAME.findall(line)) for line in lines).rstrip()


def code_in(path: str, markup: str) -> str:
    """A file's text without its prose, each piece on its own line."""
    if not path.lower().endswith(_MARKUP + _PLAIN):
        return markup
    pieces, done = [], 0
    for code in _CODE_IN_MARKUP.finditer(markup):
        pieces += ["\n" * markup.count("\n", done, code.start()), code[0], " "]
        done = code.end()
    return "".join(pieces)
