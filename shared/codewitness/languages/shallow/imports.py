"""Reads the text of an import. Its forms vary too much among the grammars for a query to take them apart."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_SCALA_CLAUSE = re.compile(r"[^,{]+(?:\{[^}]*\})?")


class Imported(NamedTuple):
    module: str
    """A dotted name, or a file as the language spells it. `<` marks one that is not sought beside the importer."""
    member: str = ""
    alias: str = ""
    """The name that it is bound to, if any."""
    wildcard: bool = False
    exported: bool = False


Reader = Callable[[str], Iterable[Imported]]


def _named(dotted: str, alias: str = "", *, exported: bool = False) -> Imported:
    module, _, member = dotted.strip(". ").rpartition(".")
    return Imported(module, member, alias.strip() or member, exported=exported)


def include(text: str) -> Iterator[Imported]:
    if match := re.search(r'"([^"]+)"|(<[^>]+)>', text):
        yield Imported(match[1] or match[2])


def cpp(text: str) -> Iterator[Imported]:
    """The namespaces that it names start with `::`, to tell them from files."""
    if text.startswith("#"):
        yield from include(text)
    elif match := re.fullmatch(r"using (namespace )?([\w:]+) ?;", text):
        dotted = match[2].replace("::", ".").strip(".")
        found = Imported(dotted, wildcard=True) if match[1] else _named(dotted)
        yield found._replace(module="::" + found.module)


def php(text: str) -> Iterator[Imported]:
    if not text.startswith("use"):
        match = re.fullmatch(r"""\w+[ (]*((?:__DIR__|dirname\(__FILE__\)) ?\. ?)?["']([^"'$]+)["'][ )]*""", text)
        if match:
            yield Imported("./" + match[2].lstrip("/") if match[1] or match[2][0] != "/" else match[2])
        return
    prefix, _, listed = re.sub(r"^use |\b(function|const) |[;}]", "", text).replace("\\", ".").rpartition("{")
    for clause in filter(str.strip, listed.split(",")):
        name, _, alias = clause.partition(" as ")
        yield _named(prefix.strip() + name.strip(), alias)


def ruby(text: str) -> Iterator[Imported]:
    if (match := _QUOTED.search(text)) and "#{" not in match[1]:
        yield Imported(("./" if text.startswith("require_relative") else "") + match[1])


def kotlin(text: str) -> Iterator[Imported]:
    if match := re.match(r"import ([\w.]+)(\*)?(?: as (\w+))?", text.replace("`", "")):
        yield Imported(match[1].rstrip("."), wildcard=True) if match[2] else _named(match[1], match[3] or "")


def scala(text: str) -> Iterator[Imported]:
    for clause in _SCALA_CLAUSE.findall(text.removeprefix("import").replace("`", "").replace("_root_.", "")):
        prefix, _, listed = clause.rstrip("} ;").rpartition("{" if "{" in clause else ".")
        module = prefix.strip(". ")
        for selector in listed.split(","):
            name, _, alias = (part.strip() for part in selector.replace(" as ", "=>").partition("=>"))
            if name in ("_", "*"):
                yield Imported(module, wildcard=True)
            elif name.isidentifier() and name != "given":
                yield Imported(module, name, name if alias == "_" else alias or name)


def swift(text: str) -> Iterator[Imported]:
    if match := re.search(r"\bimport (?:(?:class|struct|enum|protocol|func|var|let|typealias) )?(\w+)", text):
        yield Imported(match[1], wildcard=True)


def dart(text: str) -> Iterator[Imported]:
    """The module of a part starts with `part:`. That of a wildcard is followed by the names that it hides."""
    if not (match := _QUOTED.search(text)):
        return
    uri, rest, exported = match[1], text[match.end() :], not text.startswith("import")
    if text.startswith("part"):
        yield Imported(f"part:{uri}")
    elif alias := re.search(r"\bas (\w+)", rest):
        yield Imported(uri, alias=alias[1])
    elif shown := re.search(r"\bshow ([\w$, ]+)", rest):
        yield from (Imported(uri, name, name, exported=exported) for name in re.findall(r"[\w$]+", shown[1]))
    else:
        hidden = re.search(r"\bhide ([\w$, ]+)", rest)
        yield Imported(f"{uri} {hidden[1].replace(',', ' ')}" if hidden else uri, wildcard=True, exported=exported)


def lua(text: str) -> Iterator[Imported]:
    if match := re.fullmatch(r"""require[ (]*["']([^"']+)["'][ )]*""", text):
        yield Imported(match[1])
