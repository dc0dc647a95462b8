"""Which symbols a spelling fits. The closest kind of fit wins, and all that fit equally well are returned."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.lookup.spelling import Spelling, segments
from codewitness.analyses.symbols import Symbol
from codewitness.analyses.walking import step

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

INHERITANCE = ("INHERITS_FROM", "IMPLEMENTS")

_PACKAGE_FILES = ("__init__", "index", "mod")


def matches(reader: SnapshotReader, spelling: Spelling, labels: Collection[str]) -> list[Symbol]:
    for fit in _fits(reader, spelling, labels):
        found = [symbol for symbol in fit if symbol.label in labels and spelling.project in (None, symbol.project)]
        if found:
            return _without_shadows(found)
    return []


def _fits(reader: SnapshotReader, spelling: Spelling, labels: Collection[str]) -> Iterator[Iterable[Symbol]]:
    """The symbols that fit, a kind of fit at a time, closest first."""
    # A table or topic gives way to code of the same name, but not to a loose reading of its dots and slashes.
    namesakes = names.named(reader, spelling.parts[-1]) if spelling.parts else []
    if not any(spelling.text in (each.name, each.qualified_name) and each.label in labels for each in namesakes):
        yield from resources.fits(reader, spelling.text, labels)
    yield from _code_fits(reader, spelling, labels)


def _code_fits(reader: SnapshotReader, spelling: Spelling, labels: Collection[str]) -> Iterator[Iterable[Symbol]]:
    if spelling.is_in_file:
        yield names.spelled_out(reader, spelling.text)
        yield from _in_file(reader, spelling)
        return
    if not spelling.parts:
        return
    if spelling.file and not spelling.is_outside:
        yield from _files(reader, spelling.file)
    namesakes = names.named(reader, spelling.parts[-1])
    outside = [symbol for symbol in namesakes if symbol.label == "External"]
    if not spelling.is_outside:
        own = [symbol for symbol in namesakes if symbol.label != "External"]
        if spelling.text.endswith("/"):
            yield from _folders(reader, spelling, labels)
        if len(spelling.parts) == 1:
            yield from _by_bare_name(reader, spelling, labels, own, outside)
        else:
            yield from _by_qualified_name(reader, spelling, labels, own, outside)
        # A file's own name may hold a dot, as `tag.service` does.
        yield (symbol for symbol in names.named(reader, spelling.text) if symbol.label == "Module")
    yield (symbol for symbol in outside if symbol.qualified_name == spelling.text)
    yield (symbol for symbol in outside if _ends_with(segments(symbol.qualified_name), spelling.parts))
    yield names.imported_as(reader, spelling.text)


def _by_bare_name(
    reader: SnapshotReader, spelling: Spelling, labels: Collection[str], own: list[Symbol], outside: list[Symbol]
) -> Iterator[Iterable[Symbol]]:
    name = spelling.parts[0]
    definitions = [symbol for symbol in own if symbol.label in labels and symbol.label != "Module"]
    if "Folder" in labels:
        # As a place, `console` is sooner a file or a folder than one of the methods of that name.
        yield (symbol for symbol in definitions if symbol.label == "Class")
        yield _root_folder(reader, spelling)
        yield [*(symbol for symbol in own if symbol.label == "Module"), *_folders_ending(reader, spelling.parts)]
    yield definitions
    # A package is not hidden by a file of the same name somewhere else, such as a test's fixture.
    modules = [*own, *_package_modules(reader, _folders_ending(reader, spelling.parts))]
    yield (symbol for symbol in modules if symbol.qualified_name == name)
    yield (symbol for symbol in outside if symbol.qualified_name == name)
    yield modules if own else ()
    yield from _folders(reader, spelling, labels)


def _by_qualified_name(
    reader: SnapshotReader, spelling: Spelling, labels: Collection[str], own: list[Symbol], outside: list[Symbol]
) -> Iterator[Iterable[Symbol]]:
    parts = spelling.parts
    if "/" in spelling.text:
        yield (each for each in own if each.label == "Module" and _ends_with(_file_segments(each), parts))
    yield (symbol for symbol in own if segments(symbol.qualified_name) == parts)
    yield (symbol for symbol in outside if segments(symbol.qualified_name) == parts)
    yield (symbol for symbol in own if _ends_with(segments(symbol.qualified_name), parts))
    yield from _folders(reader, spelling, labels)
    yield _inherited(reader, spelling, own)
    yield from _by_some_qualifiers(reader, parts, own, outside)


def _by_some_qualifiers(
    reader: SnapshotReader, parts: tuple[str, ...], own: list[Symbol], outside: list[Symbol]
) -> Iterator[Iterable[Symbol]]:
    """A package offers what its modules define: `flask.url_for` is `flask.helpers.url_for`."""
    loose = [symbol for symbol in own if _is_among(parts, (symbol.project, *_file_segments(symbol)), symbol)]
    yield (symbol for symbol in loose if symbol.kind not in ("method", "field", "constructor"))
    yield (symbol for symbol in loose if segments(symbol.qualified_name)[-2:] == parts[-2:])
    yield (symbol for symbol in outside if _ends_with(segments(symbol.qualified_name), parts))
    if not any(symbol.label == "Class" for symbol in names.named(reader, parts[-2])):
        yield loose


def _files(reader: SnapshotReader, file: str) -> Iterator[list[Symbol]]:
    modules = [each for each in names.named(reader, PurePosixPath(file).stem) if each.label == "Module"]
    yield [module for module in modules if module.path == file]
    yield [module for module in modules if f"/{module.project}/{module.path}".endswith("/" + file.lstrip("/"))]
    if file.startswith("/"):
        inside = [module for module in modules if file.endswith(f"/{module.path}")]
        yield sorted(inside, key=lambda module: len(module.path or ""))[-1:]


def _in_file(reader: SnapshotReader, spelling: Spelling) -> Iterator[Iterable[Symbol]]:
    modules = next(filter(None, _files(reader, spelling.file or "")), [])
    places = {(module.project, module.path or "") for module in modules}
    if spelling.line is not None:
        spanning = [names.around(reader, place, spelling.line) for place in sorted(places)]
        for level in zip_longest(*spanning):
            yield filter(None, level)
        return
    if not spelling.parts:
        return
    found = [each for each in names.named(reader, spelling.parts[-1]) if (each.project, each.path) in places]
    full = {(*segments(module.qualified_name), *spelling.parts) for module in modules} | {spelling.parts}
    yield (symbol for symbol in found if segments(symbol.qualified_name) in full and symbol.label != "Module")
    yield (symbol for symbol in found if _ends_with(segments(symbol.qualified_name), spelling.parts))


def _folders(reader: SnapshotReader, spelling: Spelling, labels: Collection[str]) -> Iterator[Iterable[Symbol]]:
    """Folders; or where a module is wanted, the modules that stand for them."""
    for fit in (_root_folder(reader, spelling), _folders_ending(reader, spelling.parts)):
        if "Folder" in labels:
            yield fit
        elif "Module" in labels:
            yield _package_modules(reader, fit)


def _package_modules(reader: SnapshotReader, folders: Iterable[Symbol]) -> list[Symbol]:
    modules = (module for folder in folders for module in names.modules_in(reader, folder))
    return [module for module in modules if module.name in _PACKAGE_FILES]


def _root_folder(reader: SnapshotReader, spelling: Spelling) -> list[Symbol]:
    """The folder at that very path. By its bare name it must also be the largest, lest a stub hide the real one."""
    parts, projects = spelling.parts, [snapshot.project for snapshot in reader.snapshots]
    if "." in spelling.text.partition("/")[0] and (last := max(map(partial(_position, parts), projects))) > 0:
        parts = parts[last + 1 :] or parts
    namesakes = _folders_ending(reader, parts)
    exact = [folder for folder in namesakes if segments(folder.path or "") == parts]
    if len(parts) > 1 or spelling.is_rooted or len(exact) in (0, len(namesakes)):
        return exact

    def size(folder: Symbol) -> int:
        return sum(path.startswith(folder.qualified_name) for path in reader.paths(folder.project))

    return exact if max(namesakes, key=size) in exact else []


def _position(parts: Sequence[str], project: str) -> int:
    """Where the project's name stands in an import path such as `example.com/team/shop/cart`."""
    return parts.index(project) if project in parts else -1


def _folders_ending(reader: SnapshotReader, parts: Sequence[str]) -> list[Symbol]:
    return [
        folder
        for folder in names.folders(reader)
        if folder.name.endswith(parts[-1]) and _ends_with((folder.project, *segments(folder.path or "")), parts)
    ]


def _inherited(reader: SnapshotReader, spelling: Spelling, members: list[Symbol]) -> Iterator[Symbol]:
    """The members of that name in the nearest ancestors of the class named before it."""
    if not members:
        return
    owner = spelling._replace(text=".".join(spelling.parts[:-1]), parts=spelling.parts[:-1], file=None)
    level = set(matches(reader, owner, ("Class",)))
    seen = set(level)
    owned = step(reader, members, ("DEFINES",), backwards=True) if level else []
    while level:
        if found := [hop.origin for hop in owned if hop.reached in level]:
            yield from found
            return
        level = {hop.reached for hop in step(reader, level, INHERITANCE)} - seen
        seen |= level


def _without_shadows(found: list[Symbol]) -> list[Symbol]:
    """Drop what only repeats another match's name: a constructor or file named after its class, a mere variable."""
    labels = {symbol.label for symbol in found}
    if "Class" in labels:
        found = [symbol for symbol in found if symbol.kind != "constructor"]
    if labels & {"Class", "Function"}:
        files = {symbol.path for symbol in found if symbol.label in ("Class", "Function")}
        found = [each for each in found if each.label not in ("Module", "Variable") or _is_wrapped(each, files)]
    return found


def _is_wrapped(symbol: Symbol, others: Collection[str | None]) -> bool:
    """`const Menu = memo(PlainMenu)` is as much a component as a function `Menu` in another file."""
    is_in_jsx = (symbol.path or "").endswith((".jsx", ".tsx")) and symbol.path not in others
    return is_in_jsx and symbol.kind in ("constant", "variable") and symbol.name[0].isupper()


def _file_segments(symbol: Symbol) -> tuple[str, ...]:
    return segments((symbol.path or "").rpartition(".")[0])


def _ends_with(whole: Sequence[str], end: Sequence[str]) -> bool:
    return tuple(whole[-len(end) :]) == tuple(end)


def _is_among(parts: Sequence[str], place: Sequence[str], symbol: Symbol) -> bool:
    """Whether the qualifiers come, in order, among the symbol's folders and owners."""
    remaining = iter((*place, *segments(symbol.qualified_name)[:-1]))
    return all(part in remaining for part in parts[:-1])
