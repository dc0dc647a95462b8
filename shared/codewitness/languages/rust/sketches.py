"""What is known of a Rust file without reading it: its `mod` items, and the names under which its impls are sought."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

import msgspec

from codewitness.graph.facts import Binding, Definition, Expr, FileFacts, Op, ScopeKind
from codewitness.languages.rust.forms import ALL_OF, UNWRAPPING, borrow_of
from codewitness.resolve.model import File

# A key is one of these, followed by a name as it is written.
FOR_TYPE: Final = "for "  # the type of an impl, unless that is declared beside it
FOR_OTHERS: Final = "apart "  # the trait of such an impl
OF_TRAIT: Final = "of "  # the trait of any impl
BLANKET: Final = "any "  # the trait or a member of an impl for a type parameter
RENAMED: Final = "as "  # what is imported under another name


class ModItem(msgspec.Struct, array_like=True, gc=False):
    name: str
    within: int | None
    """The place, among the file's `mod` items, of the one that holds it."""
    is_inline: bool
    is_test: bool
    path: str
    """As in `#[path = "unix.rs"]`."""


class Sketch(msgspec.Struct, array_like=True, gc=False):
    is_test: bool
    mods: list[ModItem]
    unwrapping_macros: list[str]
    has_outward_globs: bool
    keys: dict[str, list[int]]
    """Each with its places among the file's impl blocks, or among its renaming imports."""
    aliases: list[tuple[str, str]]
    """A name, and another that the file gives to the same thing."""
    trait_members: list[tuple[str, str]]
    """Each before the name of its trait."""


class Sketches:
    """Those of all files. A look-up by name gives all that has it under any alias, and may give more."""

    def __init__(self, files: Iterable[File]) -> None:
        decode = msgspec.msgpack.Decoder(Sketch).decode
        self.of: dict[File, Sketch] = {file: decode(file.outline.details) for file in files}
        self._homes: dict[str, list[File]] = defaultdict(list)
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._traits: dict[str, list[str]] = defaultdict(list)
        for file, sketch in self.of.items():
            for key in sketch.keys:
                self._homes[key].append(file)
            for name, alias in sketch.aliases:
                self._aliases[name].append(alias)
            for member, trait in sketch.trait_members:
                self._traits[member].append(trait)

    def traits_with(self, member: str) -> Sequence[str]:
        return self._traits.get(member, ())

    def find(self, kind: str, *names: str) -> list[tuple[File, int]]:
        """The files that have such a key, each with a place, in the order of the paths."""
        keys = [kind + name for name in self._with_aliases(names)]
        found = {
            (file, place) for key in keys for file in self._homes.get(key, ()) for place in self.of[file].keys[key]
        }
        return sorted(found, key=lambda pair: (pair[0].path, pair[1]))

    def _with_aliases(self, names: Iterable[str]) -> set[str]:
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._aliases.get(name, ())
        return found


def sketch_of(facts: FileFacts) -> Sketch:
    members: dict[int, list[Definition]] = defaultdict(list)
    for each in facts.definitions:
        members[each.scope].append(each)
    traits = [each for each in facts.definitions if each.kind == "trait"]
    return Sketch(
        is_test="test" in facts.notes,
        mods=_mods(facts),
        unwrapping_macros=facts.notes.get(UNWRAPPING, []),
        has_outward_globs=any(each.wildcard and not _stays_in_file(facts, each.target) for each in facts.imports),
        keys=_keys(facts, members),
        aliases=[(name, alias) for name, alias in _aliases(facts) if name and alias not in (name, "_")],
        trait_members=[(name, trait.name) for trait in traits for name in _member_names(members[trait.body])],
    )


def head_of(exprs: Sequence[Expr], index: int) -> int:
    """The path in a type, without its arguments. Of `dyn Shape + Send` it is the first."""
    expr = exprs[index]
    if expr.op == Op.APPLY and exprs[expr.parts[0]].text == ALL_OF and expr.parts[1:]:
        index = expr.parts[1]
    while exprs[index].op == Op.APPLY:
        index = exprs[index].parts[0]
    return index


def renaming_imports(facts: FileFacts) -> list[Binding]:
    imports = (each for each in facts.bindings if facts.exprs[each.value].op in (Op.IMPORT, Op.IMPORTED))
    return [each for each in imports if facts.exprs[each.value].text != each.name]


def _written(facts: FileFacts, index: int) -> str:
    """The last name of a type or an import."""
    return facts.exprs[head_of(facts.exprs, index)].text.removeprefix("extern ").lstrip(":")


def _member_names(members: Iterable[Definition]) -> list[str]:
    return [each.name for each in members if each.kind != "type_parameter"]


def _aliases(facts: FileFacts) -> Iterator[tuple[str, str]]:
    yield from ((_written(facts, each.value), each.name) for each in renaming_imports(facts))
    yield from ((_written(facts, each.type), each.name) for each in facts.definitions if each.kind == "alias")


def _keys(facts: FileFacts, members: Mapping[int, list[Definition]]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for place, binding in enumerate(renaming_imports(facts)):
        found[RENAMED + _written(facts, binding.value)].append(place)
    own_types = _own_types(facts)
    for place, block in enumerate(each for each in facts.definitions if each.receiver):
        head = facts.exprs[head_of(facts.exprs, block.receiver)]
        traits = [_written(facts, each) for each in block.interfaces]
        keys = [OF_TRAIT + trait for trait in traits]
        if head.op == Op.NAME and head.text in block.type_parameters:
            if not borrow_of(block):
                keys += [BLANKET + name for name in (*traits, *_member_names(members[block.body]))]
        elif head.op != Op.NAME or (block.scope, head.text) not in own_types:
            keys += [FOR_TYPE + _written(facts, block.receiver), *(FOR_OTHERS + trait for trait in traits)]
        for key in keys:
            found[key].append(place)
    return found


def _own_types(facts: FileFacts) -> set[tuple[int, str]]:
    """By scope and name, those that nothing else of that name stands beside."""
    types, others = set(), set()
    for each in facts.bindings:
        is_type = each.definition >= 0 and facts.definitions[each.definition].kind in ("struct", "enum", "trait")
        if is_type and facts.scopes[each.scope].kind != ScopeKind.CLASS:
            types.add((each.scope, each.name))
        else:
            others.add((each.scope, each.name))
    return types - others


def _module_around(facts: FileFacts, scope: int) -> int:
    """The index of its scope."""
    while facts.scopes[scope].kind != ScopeKind.MODULE:
        scope = facts.scopes[scope].parent
    return scope


def _stays_in_file(facts: FileFacts, source: int) -> bool:
    """As does the `use super::*` of a module of tests."""
    expr = facts.exprs[source]
    return expr.op == Op.IMPORT and expr.text == "super" and _module_around(facts, expr.scope) != 0


def _mods(facts: FileFacts) -> list[ModItem]:
    items = [each for each in facts.definitions if each.kind == "namespace"]
    places = {each.body: place for place, each in enumerate(items) if each.body}
    return [
        ModItem(
            name=each.name,
            within=places.get(_module_around(facts, each.scope)),
            is_inline=bool(each.body),
            is_test="test" in each.modifiers,
            path=_path_attribute(facts.exprs, each),
        )
        for each in items
    ]


def _path_attribute(exprs: Sequence[Expr], item: Definition) -> str:
    for attribute in (exprs[index] for index in item.decorators):
        if attribute.op == Op.CALL and (name := exprs[attribute.parts[0]]).op == Op.NAME and name.text == "path":
            return exprs[attribute.parts[1]].text
    return ""
