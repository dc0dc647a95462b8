"""TypeScript's and JavaScript's rules for names: modules of both kinds, hoisting, and types apart from values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from codewitness.graph.facts import END, Binding, Expr, Import, Op, Role, ScopeKind
from codewitness.graph.gaps import Gap
from codewitness.languages.typescript import barrels
from codewitness.languages.typescript.expressions import COMPUTED_IMPORT, REQUIRED
from codewitness.languages.typescript.library import GLOBALS
from codewitness.languages.typescript.modules import Modules, place_of
from codewitness.languages.typescript.paths import package_of
from codewitness.languages.typescript.statements import CERTAIN, WHOLE_MODULE
from codewitness.resolve.incremental.rules import Surroundings
from codewitness.resolve.incremental.uses import EVERYTHING, Name
from codewitness.resolve.model import File, Outline, Scope, Specifier, Symbol, specifiers_in
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import UNKNOWN, External, Functions, Meaning, Namespace, Type, Value

if TYPE_CHECKING:
    from codewitness.resolve.builder import GraphBuilder

_MAX_TESTS = 8
_GLOBAL, _ATTACHING = "global", "attaching"
"""Notes of an outline."""
_TYPE_FORMS = (Op.NAME, Op.ATTRIBUTE, Op.APPLY, Op.EITHER)
"""A name bound to one of these may be another name for a type or a namespace."""


def _exports_of(file: File) -> dict[str, str]:
    names = file.facts.notes.get("exports", [])
    return dict(zip(names[::2], names[1::2], strict=True))


class TypeScriptScoping(Policy):
    builtins: ClassVar[frozenset[str]] = GLOBALS
    links_files_apart: ClassVar[bool] = True
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = (".json",)
    implied_names: ClassVar[tuple[str, ...]] = ("default",)

    def prepare(self) -> None:
        self._found = Modules(self.files, self.manifests, self.reached)
        self._exports = cache(_exports_of)
        self._barrels: dict[File, barrels.Barrel] = {}
        self._extending: set[str] = set()
        """The paths of the files that add members to what another declares."""
        self._globals: dict[str, list[File]] = {}
        self.reached.update(path for path, file in self.files.items() if file.outline.notes)
        for file in filter(self.shares_names, self.files.values()):
            for name in file.scope.names:
                self._globals.setdefault(name, []).append(file)
        modules = {module.text for file in self.files.values() for module in file.outline.modules}
        self._outside = {package_of(name) for name in map(self._outside_name, modules) if name}

    def attach_members(self) -> None:
        for file in (each for each in self.files.values() if _ATTACHING in each.outline.notes):
            for symbol in file.symbols:
                if symbol.definition.receiver:
                    self.attach(symbol)

    def outline(self, file: File) -> Outline:
        facts = file.peek()
        # To the compiler, what a file with no import or export declares is global.
        is_global = file.language == "typescript" and not facts.notes.get("exports") and not facts.imports
        notes = {_GLOBAL: is_global, _ATTACHING: any(each.receiver for each in facts.definitions)}
        return Outline(specifiers_in(facts), notes=tuple([note for note in notes if notes[note]]))

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        paths = [found.path if found else "" for found in (self._find(file, module) for module in modules)]
        is_seen_by_all = self.shares_names(file) or file.path in self._extending
        return Surroundings(list(filter(None, paths)), (paths, self._found.package_around(file.folder)), is_seen_by_all)

    def layout(self) -> Mapping[Name, object]:
        homes = {Name(EVERYTHING, name): [file.path for file in files] for name, files in self._globals.items()}
        return homes | {Name(EVERYTHING, EVERYTHING): sorted(self._extending)}

    def ground(self) -> object:
        return self._outside, sorted(self.layout().items())

    def place_of(self, path: str) -> str:
        return place_of(path)

    def shares_names(self, file: File) -> bool:
        return _GLOBAL in file.outline.notes

    def export_names(self, file: File) -> Mapping[str, str]:
        return {EVERYTHING if name == WHOLE_MODULE else name: local for name, local in _exports_of(file).items()}

    def wildcard_names(self, scope: Scope) -> Iterable[str]:
        return self.export_names(scope.file).keys() - {"default"} if scope.parent is None else scope.names

    def package_name(self, external: str) -> str:
        """A package's name may hold dots, as `socket.io` does."""
        name = package_of(external)
        while name and name not in self._outside:
            name = name.rpartition(".")[0]
        return name or "builtins"

    def _find(self, file: File, module: Expr | Specifier) -> File | None:
        found = self._found.find(file, module.text, "require" if module.role == REQUIRED else "import")
        if found is not None:
            self.reached.add(found.path)
        return found

    @staticmethod
    def _outside_name(specifier: str) -> str:
        """Empty for a path or an alias, which is the project's even if no source file answers to it."""
        return "" if specifier.startswith((".", "/", "#", "~", "@/")) else specifier.removeprefix("node:")

    def locate(self, file: File, module: Expr) -> Value | None:
        target = self._find(file, module)
        if target is None:
            return External(name) if (name := self._outside_name(module.text)) else None
        return self.module(target.scope, target.path)

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        expr = file.exprs[imported.target]
        module = file.exprs[expr.parts[0]] if expr.op == Op.IMPORTED else expr
        return [self._find(file, module) or self._outside_name(module.text)]

    def whole(self, value: Value | None) -> Value | None:
        """What a CommonJS module has put in place of its exports, or else the value itself."""
        for _ in range(8):
            found = self.namespace_member(value, WHOLE_MODULE, Role.VALUE) if isinstance(value, Namespace) else None
            if found is None:
                break
            value = found.value
        return value

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        scope = namespace.scopes[0]
        if scope.kind != ScopeKind.MODULE:
            return self.in_scope(scope, name, role, END - 1, False) if name in scope.names else None
        local = self._exports(scope.file).get(name)
        if local:
            return self.lookup(scope, local, role, END - 1)
        if name == WHOLE_MODULE:
            return None
        if name == "default":
            return self.namespace_member(namespace, WHOLE_MODULE, role) or Meaning(namespace)
        whole = self.namespace_member(namespace, WHOLE_MODULE, Role.VALUE)
        if whole is not None and whole.value is not None:
            return self.member(whole.value, name, role)
        return super().in_wildcards(scope, name, role, True) or self._from_outside_star(scope, name)

    def wildcards_offering(self, scope: Scope, name: str) -> Sequence[int]:
        if len(scope.wildcards) < barrels.MIN_STARS:
            return scope.wildcards
        if scope.file not in self._barrels:
            self._barrels[scope.file] = barrels.Barrel(scope.file, self._exports, self._find)
        return self._barrels[scope.file].offering(name)

    def _from_outside_star(self, scope: Scope, name: str) -> Meaning | None:
        if len(scope.wildcards) != 1:
            return None
        only = self.value(scope.file, scope.file.facts.imports[scope.wildcards[0]].target)
        return self.external_member(only, name) if isinstance(only, External) else None

    def in_wildcards(self, scope: Scope, name: str, role: int, exported: bool = False) -> Meaning | None:
        """`export *` passes names on without bringing them in."""
        return None

    def external_member(self, value: External, name: str) -> Meaning | None:
        if name == "default" or (value.name in ("window", "globalThis", "global", "self") and name in GLOBALS):
            return Meaning(value if name == "default" else External(name))
        if value.name in ("window", "globalThis", "global", "self"):
            return None
        return super().external_member(value, name)

    def fallback(self, file: File, name: str, role: int) -> Meaning | None:
        if name == "exports":
            return Meaning(self.module(file.scope, file.path))
        homes = self._globals.get(name, ()) if name not in GLOBALS and file.language == "typescript" else ()
        if len(homes) == 1:
            return self.in_scope(homes[0].scope, name, role, END - 1, False)
        return super().fallback(file, name, role)

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        file, found = scope.file, []
        for binding in bindings:
            symbol = file.symbols[binding.definition] if binding.definition >= 0 else None
            if role != Role.TYPE:
                fits = symbol is None or symbol.definition.kind not in ("interface", "alias", "type_parameter")
            elif symbol is None:
                fits = self.is_import(file, binding) or file.exprs[binding.value].op in _TYPE_FORMS
            else:
                fits = symbol.label != "Variable" and (symbol.label != "Function" or file.language == "javascript")
            if fits:
                found.append(binding)
        return found

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        """A name is known throughout its scope. Its declared type counts, or else all that it is assigned."""
        bindings = scope.names[name]
        if len(bindings) > 1 or bindings[0].narrows:
            if role != Role.TYPE and (tested := self._after_type_test(scope, name, role, position)):
                return tested
            bindings = [each for each in bindings if not each.narrows]
        real = self.in_role(scope, bindings, role)
        if len(real) > 1 and role != Role.TYPE and (declared := self._as_declared(scope.file, real[0], role)):
            return declared
        if len(real) > 1 and inline:
            return self._as_assigned_so_far(scope, real, role, position)
        return self.meaning_of(scope, real, role)

    def _after_type_test(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        tests = [each for each in scope.names[name] if each.narrows and each.position <= position < each.reach]
        for test in reversed(tests[-_MAX_TESTS:]):
            if (tested := self.type_at(scope.file, test.type)) is not None:
                before = self.lookup(scope, name, role, 0) or UNKNOWN
                return Meaning(self.narrowed(before.value, tested), before.symbol, True)
        return None

    def _as_declared(self, file: File, first: Binding, role: int) -> Meaning | None:
        found = self.binding_meaning(file, first, role) if first.value or first.type else UNKNOWN
        is_settled = found.value is not None and not found.inferred and not isinstance(found.value, Functions | Type)
        return found if is_settled else None

    def _as_assigned_so_far(self, scope: Scope, real: Sequence[Binding], role: int, position: int) -> Meaning | None:
        earlier = [each for each in real if each.position <= position or not each.value]
        real = earlier if any(each.value for each in earlier) else real
        last = max((place for place, each in enumerate(earlier) if each.until == CERTAIN), default=0)
        latest = self.meaning_of(scope, earlier[last:], role) if last else None
        # In TypeScript, a value of which nothing is known still has the variable's type.
        if latest is not None and (latest.value is not None or scope.file.language == "javascript"):
            return Meaning(latest.value, self.binding_meaning(scope.file, real[0], role).symbol, True)
        return self.meaning_of(scope, real, role)

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        for symbol, expr in _named_values(file):
            holder = file.scopes[expr.scope].holder
            graph.edge("REFERENCES", holder.id if holder else file.id, symbol.id, symbol.definition.start_line)
        for expr in file.exprs:
            if expr.op == Op.SPECIAL and expr.text == COMPUTED_IMPORT:
                names, reason = (file.exprs[expr.parts[0]].text,), "it loads a module whose name is computed"
                graph.gap(Gap("runtime_value", file.path, expr.line, reason, ("IMPORTS",), names, file.language))


def _named_values(file: File) -> Iterator[tuple[Symbol, Expr]]:
    """Such as `setTimeout(function tick() {})`. Only its own body knows the name, so it is used where it stands."""
    own: set[int] = set()
    held: set[int] = set()
    for binding in (each for each in file.facts.bindings if each.definition >= 0):
        is_own = file.scopes[binding.scope].symbol is file.symbols[binding.definition]
        (own if is_own else held).add(binding.definition)
    assigned = {value for _, value in file.facts.assignments}
    for at in file.facts.by_op[Op.DEFINITION]:
        expr = file.exprs[at]
        index = expr.parts[0]
        if index in own and index not in held and at not in assigned and file.symbols[index].is_node:
            yield file.symbols[index], expr
