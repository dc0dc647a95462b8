"""C and C++: includes, and declarations apart from definitions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Import, Op, Role
from codewitness.languages.shallow.expressions import ROOT
from codewitness.languages.shallow.policy import ShallowPolicy
from codewitness.languages.shallow.scoping import Entry, symbol_of, within
from codewitness.languages.shallow.syntax import CONSTRUCTOR
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import External, Functions, Instance, Meaning, Namespace, Value, class_of


class CPolicy(ShallowPolicy):
    sees_outer_namespaces: ClassVar[bool] = True
    inherits_overloads: ClassVar[bool] = False

    def prepare(self) -> None:
        super().prepare()
        self._included: dict[File, list[File]] = {}
        self._homes_apart: dict[Symbol, str] = {}
        """The namespace of each function that is defined outside it."""
        self._sight: tuple[File | None, set[File]] = None, set()

    def qualified_name(self, symbol: Symbol) -> str:
        home = self._homes_apart.get(symbol)
        return symbol.nested_name if home is None else within(home, symbol.name)

    def package_name(self, external: str) -> str:
        return re.split(r"[./]", external)[0]

    def _header(self, file: File, written: str) -> File | None:
        """A bare name in angle brackets is the system's unless the project has it in an `include` folder."""
        if written.startswith("<"):
            path = written[1:] if "/" in written else f"include/{written[1:]}"
            return self.find_file(file, path, beside=False)
        return self.find_file(file, written)

    def locate(self, file: File, module: Expr) -> Value | None:
        """The name in a `using` may start from any namespace around it."""
        if not module.text.startswith(ROOT):
            return None
        dotted = module.text.removeprefix(ROOT)
        around = next(
            self.namespace_names[each]
            for each in scopes_around(file.scopes[module.scope])
            if each in self.namespace_names
        )
        while (found := self.resolve(within(around, dotted))) is None and around:
            around = around.rpartition(".")[0]
        return found or External(dotted)

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        expr = file.exprs[imported.target]
        if expr.op == Op.IMPORTED or expr.text.startswith(ROOT):
            return ()
        return [self._header(file, expr.text) or expr.text.removeprefix("<")]

    def in_sight(self, file: File) -> set[File]:
        """The file and all that it includes."""
        if self._sight[0] is not file:
            found, pending = {file}, [file]
            while pending:
                current = pending.pop()
                if current not in self._included:
                    targets = (each for one in current.facts.imports for each in self.import_targets(current, one))
                    self._included[current] = [each for each in targets if isinstance(each, File)]
                fresh = set(self._included[current]) - found
                found |= fresh
                pending += fresh
            self._sight = file, found
        return self._sight[1]

    def can_see(self, file: File | None, entry: Entry) -> bool:
        """A function is in sight if any declaration of it is, which `candidates` checks."""
        symbol, home = symbol_of(entry), entry[0].file
        if symbol is None or file is None or (symbol.label == "Function" and self._is_linked(symbol)):
            return True
        return home in self.in_sight(file)

    @staticmethod
    def _is_linked(function: Symbol) -> bool:
        is_unnamed = any(each.symbol and not each.symbol.name for each in scopes_around(function.scope))
        namesakes = function.scope.names.get(function.name, ())
        is_static = any(
            each.definition >= 0 and function.file.symbols[each.definition].has("static") for each in namesakes
        )
        return not (is_static or is_unnamed or function.definition.signature.startswith("#"))

    def settle(self, entries: list[Entry], role: int, seen_from: File | None) -> Meaning:
        """`typedef struct A A` adds no second type. A file's own specialisation of a template hides no other."""
        real = [each for each in entries if (symbol := symbol_of(each)) is None or symbol.definition.kind != "alias"]
        return super().settle(real or entries, role, None)

    def attach(self, symbol: Symbol) -> None:
        file, holder = symbol.file, self.value(symbol.file, symbol.definition.receiver)
        is_constructor = symbol.definition.kind == "constructor"
        binding = Binding(symbol.definition.scope, symbol.name, 0, definition=file.symbols.index(symbol))
        if isinstance(holder, Namespace):
            self._homes_apart[symbol] = holder.name
            self.entries[holder.name].setdefault(symbol.name, []).append((symbol.scope, binding))
        elif (target := class_of(holder)) is not None:
            self.attach_to(target, symbol)
            if is_constructor:
                names = target.attached[-1].names
                names[CONSTRUCTOR] = names.pop(symbol.name)

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        """After `->`, the members of a smart pointer are those of what it points to."""
        found = super().binding_meaning(file, binding, role)
        of = class_of(found.value) if isinstance(found.value, Instance) else None
        return Meaning(None, found.symbol) if of and self.class_member(of, "operator->", Role.CALLEE) else found

    def candidates(self, callee: Functions, file: File, call: Expr) -> Sequence[Symbol]:
        """A declaration has the defaults, and stands for the definitions with as many parameters."""
        in_sight = self.in_sight(file)
        declared = [each for each in callee.symbols if each.owner is not None or each.file in in_sight]
        fitting, same = declared, list(callee.symbols)
        if file.language != "c":
            fitting = [each for each in declared if self.accepts(each, file, call)]
            if len({_parameter_types(each) for each in fitting}) > 1:
                return fitting
            counts = {len(each.definition.parameters) for each in fitting}
            same = [each for each in same if len(each.definition.parameters) in counts]
        if not fitting:
            return []
        return self._definitions_among(same, file) or fitting

    def _definitions_among(self, functions: list[Symbol], file: File) -> list[Symbol]:
        """One that the file itself can see comes before those that the linker would find."""
        in_sight, defined = self.in_sight(file), [each for each in functions if each.is_node]
        return [each for each in defined if each.file in in_sight and each.owner is None] or defined

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        order = self.order(other.owner) if other.owner else []
        scopes = [scope for each in order for scope in self.member_scopes(each.of)]
        return super().overrides(method, other) and any(_is_virtual(scope, method.name) for scope in scopes)


def _parameter_types(function: Symbol) -> tuple[str, ...]:
    return tuple([function.file.exprs[each.type].text for each in function.definition.parameters])


def _is_virtual(scope: Scope, name: str) -> bool:
    symbols = (symbol_of((scope, binding)) for binding in scope.names.get(name, ()))
    return any(symbol and symbol.has("virtual") for symbol in symbols)
