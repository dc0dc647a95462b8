"""Which top-level names an expression takes, and from where."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from codewitness.graph.facts import Op
from codewitness.resolve.model import File, Scope, scopes_around
from codewitness.resolve.values import Namespace, options

EVERYTHING = "*"
"""As a name, what others may use without naming it. As a home, any file."""


class Name(NamedTuple):
    home: str
    """The path of the file that is asked for the name, whether or not it has it, or of a package's folder."""
    text: str


def member_name(path: str, member: str) -> Name:
    """For one that is always spelled. It differs from that of any variable or function."""
    return Name(path, f".{member}")


def words_of(file: File, index: int) -> list[str]:
    """The names that an expression spells."""
    expr = file.exprs[index]
    if expr.op == Op.IMPORT:
        return [*filter(None, expr.text.lstrip(":").split(".")), *file.policy.implied_names]
    if expr.op == Op.PARAMETER:
        return [file.facts.definitions[expr.parts[0]].parameters[expr.parts[1]].name]
    return [expr.text.lstrip(":")] if expr.text and expr.op != Op.KEYWORD else []


def vocabulary_of(file: File) -> bytes:
    """The fingerprints of all that a file spells or defines. Searching them spares reading most files."""
    facts = file.facts
    words = {word.lstrip(":") for word in {expr.text for expr in facts.exprs}}
    words.update(*(words_of(file, index) for index in facts.by_op[Op.IMPORT]))
    words.update(each.name for each in facts.definitions)
    words.update(each.name for definition in facts.definitions for each in definition.parameters)
    return b"".join(map(fingerprint, sorted(words)))


def fingerprint(word: str) -> bytes:
    return zlib.crc32(word.encode(errors="replace")).to_bytes(4)


def homes_of(file: File, index: int) -> set[str]:
    """Where an expression seeks its words, apart from the files that share their names with all."""
    policy, expr = file.policy, file.exprs[index]
    if expr.op in (Op.ATTRIBUTE, Op.IMPORTED):
        return _homes_in(file, expr.parts[0])
    if expr.op in (Op.NAME, Op.IMPORT):
        around = _homes([*scopes_around(file.scopes[expr.scope]), *policy.implied_scopes(file)])
        return around | _homes_in(file, index) if expr.op == Op.IMPORT and policy.implied_names else around
    if expr.op == Op.PARAMETER:
        # It may get its value by name, from a fixture.
        return {EVERYTHING} if policy.is_test_file(file) or file.symbols[expr.parts[0]].has("fixture") else set()
    return {EVERYTHING}


def _homes_in(file: File, index: int) -> set[str]:
    namespaces = [each for each in options(file.policy.source_at(file, index)) if isinstance(each, Namespace)]
    return {home for each in namespaces for home in (each.name, *_homes(each.scopes))}


def _homes(scopes: Iterable[Scope]) -> set[str]:
    return {home for each in offering(*scopes) for home in (each.file.path, each.file.folder)}


def offering(*scopes: Scope) -> list[Scope]:
    """These scopes, and all whose names their wildcard imports may bring in."""
    found, seen = list(scopes), set(scopes)
    for scope in found:
        for index in scope.wildcards:
            sources = scope.file.policy.source_at(scope.file, scope.file.facts.imports[index].target)
            for source in sources.scopes if isinstance(sources, Namespace) else ():
                if source not in seen:
                    seen.add(source)
                    found.append(source)
    return found
