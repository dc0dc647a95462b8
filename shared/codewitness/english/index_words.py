"""Which words of a question the index has as names, alone or together."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.lookup.linking import unique_spelling
from codewitness.analyses.lookup.spelling import read_spelling
from codewitness.analyses.symbols import Symbol, plural
from codewitness.english.lexicon import FOLDER_ROLES
from codewitness.english.tokens import Token
from codewitness.snapshot.reader import SnapshotReader

ROLES = {*FOLDER_ROLES, "server", "gateway", "handler", "viewset", "router", "client"}


class IndexWords:
    def __init__(self, reader: SnapshotReader, tokens: Sequence[Token]) -> None:
        self._reader = reader
        self.projects = {snapshot.project.lower(): snapshot.project for snapshot in reader.snapshots}
        others = reader.cached("names of resources and folders", partial(_other_names, reader))
        self.known = symbol_names(reader, tokens) | others

    def has_word(self, word: str) -> bool:
        """Whether it is a part of some name, and so is no typo."""
        everything = self._reader.cached("words of names", partial(_words_of_names, self._reader))
        return word in everything or word.removesuffix("s") in everything

    def spelt_together(self, words: Sequence[str]) -> str | None:
        """The name that words stand for, as `user service` does for `UserService`, and `page size` for `PAGE_SIZE`."""
        *described, role = words
        if not all(map(str.isalpha, words)):
            return None
        if role not in ROLES:
            constant = "_".join(words).upper()
            return constant if names.named(self._reader, constant) else None
        stem = "".join(word[0].upper() + word[1:] for word in described)
        stems = (stem, stem + "s", stem.removesuffix("s"), stem.title(), stem[0].lower() + stem[1:])
        is_a_name = stem in self.known and described[0][0].isupper()
        joined = [] if is_a_name else [joint.join(words).lower() for joint in ("_", "-", ".", "")]
        for name in (*joined, *(each + role.title() for each in stems)):
            if name in self.known or names.named(self._reader, name):
                return name
        fits = () if is_a_name else self._with_role(stem.lower(), role)
        return next((unique_spelling(self._reader, found[0]) for found in fits if len(found) == 1), None)

    def _with_role(self, stem: str, role: str) -> Iterator[list[Symbol]]:
        """For `jwt service`: a function or else a file `jwt` in `services/`, or a class such as `JwtTokenService`."""
        namesakes = names.named(self._reader, stem)
        placed = [each for each in namesakes if {role, plural(role)} & {*(each.path or "").split("/")}]
        yield from ([each for each in placed if each.label == label] for label in ("Function", "Module"))
        if not any(each.label in ("Function", "Class") for each in namesakes):
            pattern = re.compile(rf"{stem.title()}(?:[A-Z]\w*)?(?i:{role})$")
            fitting = filter(pattern.search, names.all_names(self._reader, ("Class",)))
            yield [symbol for name in fitting for symbol in names.named(self._reader, name) if symbol.label == "Class"]


def symbol_names(reader: SnapshotReader, tokens: Sequence[Token]) -> set[str]:
    """The words that are the name of a symbol or of its owner."""
    spellings = (read_spelling(token.text) for token in tokens if token.kind != "mark")
    parts = {part for spelling in spellings for part in spelling.parts[-2:]}
    parts |= {part.removesuffix("s") for part in parts if part[0].isupper()}
    return {name for name in parts if names.named(reader, name) or names.imported_as(reader, name)}


def short_service_names(reader: SnapshotReader) -> dict[str, Symbol]:
    """`api-gateway` and `gateway` stand for `shop-api-gateway`, if no other service ends so."""
    services = resources.of_labels(reader, ("Service",))
    endings = [(each.name[dash.end() :], each) for each in services for dash in re.finditer("-", each.name)]
    return {ending: each for ending, each in endings if sum(other == ending for other, _ in endings) == 1}


def _words_of_names(reader: SnapshotReader) -> set[str]:
    text = " ".join(names.all_names(reader, ("Module", "Class", "Function")))
    return set(map(str.lower, re.findall("[A-Z]?[a-z]+", text)))


def _other_names(reader: SnapshotReader) -> set[str]:
    found = {each.name for each in resources.of_labels(reader, ("Table", "Topic", "Service", "Package"))}
    found |= {plural(each.name.rpartition("_")[2].lower()) for each in resources.of_labels(reader, ("Table",))}
    folders = {name for each in names.folders(reader) for name in (each.name, each.path or "")}
    return {*found, *short_service_names(reader), *folders}
