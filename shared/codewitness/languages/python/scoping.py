"""Python's rules for names: modules, assignments in order, and classes that their methods cannot see."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from posixpath import split
from typing import ClassVar

from codewitness.graph.facts import END, Binding, Expr, Import, Op, ScopeKind
from codewitness.languages.python.library import ALIASES
from codewitness.languages.python.modules import Modules, key_of
from codewitness.resolve.incremental.rules import Surroundings
from codewitness.resolve.incremental.uses import EVERYTHING, Name
from codewitness.resolve.model import File, Outline, Scope, Specifier, specifiers_in
from codewitness.resolve.names import reaching
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import (
    UNKNOWN,
    External,
    Functions,
    Instance,
    Meaning,
    Namespace,
    Type,
    Value,
    class_of,
    join,
    options,
)

# What a shell has added to `builtins`, or what only some platforms and releases have, must not change the graph.
_BUILTINS = frozenset(
    name
    for name, value in vars(builtins).items()
    if not name.startswith("_") and getattr(value, "__module__", "builtins") == "builtins"
) | {"__import__", "open", "exit", "quit", "help", "WindowsError", "PythonFinalizationError"}
_TEST_MODULE = re.compile(r"test_.*|.*_tests?|tests|conftest")
_TYPING = ("typing.", "typing_extensions.", "collections.abc.")


class PythonScoping(Policy):
    builtins: ClassVar[frozenset[str]] = _BUILTINS
    links_files_apart: ClassVar[bool] = True
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = ("pyproject.toml", "setup.cfg")

    def prepare(self) -> None:
        self._found = Modules(self.files, self.manifests, self.reached)
        self._conftest_paths = {path for path, file in self.files.items() if file.stem == "conftest"}
        self.reached |= self._conftest_paths
        tests = (file.path for file in self.files.values() if _TEST_MODULE.fullmatch(file.stem))
        self._test_folders = {"test"} | {path.partition("/test/")[0] + "/test" for path in tests if "/test/" in path}
        self._names: dict[File, str] = {}

    def attach_members(self) -> None:
        """Python has none to attach, and looking would read every file."""

    def outline(self, file: File) -> Outline:
        head = file.peek_at_head()
        return Outline(specifiers_in(head), notes=tuple(head.notes.get("sys.path", ())))

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        keys = [self._found.find(file, module.text) for module in modules]
        return Surroundings([each for key in keys if key is not None for each in (key, *self._found.paths(key))], keys)

    def layout(self) -> Mapping[Name, object]:
        """A module is also an attribute of its package."""
        submodules = {Name(*split(key)): self._found.paths(key) for key in self._found.keys()}  # noqa: SIM118
        return {**submodules, Name(EVERYTHING, EVERYTHING): self._found.root_name}

    def ground(self) -> object:
        return self._found.ground(), self._conftest_paths, self._test_folders

    def place_of(self, path: str) -> str:
        return key_of(path)

    def shares_names(self, file: File) -> bool:
        return False

    def outward_notes(self, file: File) -> Mapping[str, object]:
        listed = file.facts.notes.get("__all__")
        return {} if listed is None else dict.fromkeys(listed, True) | {EVERYTHING: "*" in listed}

    def module_name(self, file: File) -> str:
        if file not in self._names:
            self._names[file] = self._found.import_name(file)
        return self._names[file]

    def is_test_file(self, file: File) -> bool:
        """A folder named `test` may be a library of test tools, as in Django, unless it holds tests itself."""
        folders = file.folder.split("/")
        if _TEST_MODULE.fullmatch(file.stem) or "tests" in folders:
            return True
        return "test" in folders and "/".join(folders[: folders.index("test") + 1]) in self._test_folders

    def package_name(self, external: str) -> str:
        top = external.partition(".")[0]
        return "builtins" if top in _BUILTINS else top

    def locate(self, file: File, module: Expr) -> Value | None:
        if (key := self._found.find(file, module.text)) is not None:
            return self._found.namespace(key)
        return None if module.text.startswith(".") else External(module.text)

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        expr = file.exprs[imported.target]
        module = self.value(file, expr.parts[0] if expr.op == Op.IMPORTED else imported.target)
        if expr.op == Op.IMPORTED and isinstance(module, Namespace):
            child = self._found.child(module, expr.text)
            if child is not None and child.scopes and self.value(file, imported.target) in (child, None):
                module = child
        return self.homes(module)[:1]

    def submodule(self, namespace: Namespace, name: str) -> Meaning | None:
        child = self._found.child(namespace, name)
        return Meaning(child) if child else None

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        for scope in namespace.scopes:
            found = self.in_scope(scope, name, role, END - 1, False) if name in scope.names else None
            # `from . import x` in a package binds x to itself, and means the submodule.
            if found is not None and (found.value is not None or found.symbol is not None):
                return found
            found = found or self.in_wildcards(scope, name, role)
            if found is not None:
                return found if found.value or found.symbol else self.submodule(namespace, name) or found
        return self.submodule(namespace, name)

    def import_meaning(self, file: File, index: int, role: int) -> Meaning:
        expr = file.exprs[index]
        source = self.value(file, expr.parts[0])
        if isinstance(source, Namespace) and file.scope in source.scopes:
            # A module that imports from itself gets what it has bound so far, or else a submodule.
            earlier = [each for each in file.scope.names.get(expr.text, ()) if each.position <= index]
            found = self.meaning_of(file.scope, reaching(earlier), role) or self.submodule(source, expr.text)
            if found is not None:
                return found
        return super().import_meaning(file, index, role)

    def wildcard_takes(self, source: Namespace | Type, name: str) -> bool:
        if not isinstance(source, Namespace) or not source.scopes:
            return False
        scope = source.scopes[0]
        listed = scope.file.facts.notes.get("__all__")
        if listed is not None and (name in listed or "*" not in listed):
            return name in listed
        return not name.startswith("_") and (name in scope.names or bool(scope.wildcards))

    def external(self, name: str) -> Value | None:
        if name.startswith(_TYPING):
            last = name.rpartition(".")[2]
            return External(ALIASES.get(last, f"typing.{last}"))
        return External(name.removeprefix("builtins."))

    def in_class(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        # A method cannot see its class body, so a bare `save()` never means `self.save()`.
        if not inline or name not in scope.names:
            return None
        return self.meaning_of(scope, reaching([each for each in scope.names[name] if each.until], position), role)

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        bindings = scope.names[name]
        if len(bindings) == 1 and not bindings[0].narrows:
            binding = bindings[0]
            if inline and position < binding.position and scope.kind != ScopeKind.FUNCTION:
                # `open = wrap(open)` reads the outer name, but an annotation may look ahead.
                is_class = binding.definition >= 0 and scope.file.symbols[binding.definition].label == "Class"
                if not is_class and (name in _BUILTINS or scope.kind == ScopeKind.BLOCK):
                    return None
            return self.binding_meaning(scope.file, binding, role)
        return self._assigned(scope, bindings, role, position, inline)

    def _assigned(
        self, scope: Scope, bindings: Sequence[Binding], role: int, position: int, inline: bool
    ) -> Meaning | None:
        file = scope.file
        real = [each for each in bindings if not each.narrows]
        live = reaching(bindings, position) if inline or scope.kind != ScopeKind.MODULE else []
        if live and live[0].narrows and file.exprs[live[0].type].op == Op.SPECIAL:
            return self._ruled_out(scope, bindings, live, role)
        if live and live[0].narrows:
            before = self._before_test(scope, real, live[0], role) or UNKNOWN
            narrowed = self.narrowed(before.value, self.type_at(file, live[0].type))
            later = self.meaning_of(scope, live[1:], role) or UNKNOWN
            return Meaning(join([narrowed, later.value]), before.symbol, True)
        return self._last_assigned(scope, real, live, role, inline) if real else None

    def _last_assigned(
        self, scope: Scope, real: list[Binding], live: list[Binding], role: int, inline: bool
    ) -> Meaning | None:
        file = scope.file
        if not any(each.value or each.type or each.definition >= 0 for each in live):
            # Nothing or None so far: in a loop or a closure, a later assignment comes first.
            live = reaching(real) or real
        live = self.with_overloads(file, real, live)
        if not inline:
            live += [each for each in real if not each.until and each not in live]
        found = self.meaning_of(scope, live, role)
        return found and self._as_declared(file, real, live, found)

    def _as_declared(self, file: File, real: list[Binding], live: list[Binding], found: Meaning) -> Meaning:
        if found.value is None and self._is_receiver(file, real[0]):
            # `self = reload(self)` is meant to stay an object of the class.
            return Meaning(self.value(file, real[0].value), None, True)
        declared = next(filter(None, (declared_type(file, each) for each in real)), 0)
        if declared and not any(declared_type(file, each) for each in live):
            return Meaning(self.assigned(self.type_at(file, declared), found.value), found.symbol, found.inferred)
        return found

    @staticmethod
    def _is_receiver(file: File, binding: Binding) -> bool:
        value = file.exprs[binding.value]
        if value.op != Op.PARAMETER or value.parts[1]:
            return False
        method = file.symbols[value.parts[0]]
        return method.owner is not None and not method.has("static")

    def _ruled_out(self, scope: Scope, bindings: Sequence[Binding], live: list[Binding], role: int) -> Meaning | None:
        """After a type test that failed, the name has what is left of its union."""
        test, *later = live
        earlier = list(takewhile(lambda each: each is not test, bindings))
        before = self._assigned(scope, earlier, role, test.position, True) or self.lookup(scope, test.name, role, 0)
        if before is None:
            return self.meaning_of(scope, later, role)
        tested = options(self.type_at(scope.file, scope.file.exprs[test.type].parts[0]))
        failed = [each.of for each in tested if isinstance(each, Instance)]
        left = [each for each in options(before.value) if not any(self.view(each, of) for of in failed)]
        since = self.meaning_of(scope, later, role) or UNKNOWN
        return Meaning(join([*left, since.value]), before.symbol, before.inferred or since.inferred)

    def _before_test(self, scope: Scope, real: Sequence[Binding], test: Binding, role: int) -> Meaning | None:
        if real:
            return self._assigned(scope, real, role, test.position, True)
        return self.lookup(scope, test.name, role, 0)

    @staticmethod
    def with_overloads(file: File, bindings: Sequence[Binding], live: list[Binding]) -> list[Binding]:
        """A function keeps its overload signatures, and a property's setter does not replace it."""
        last = live[-1].definition
        if last < 0 or file.symbols[last].label != "Function":
            return live
        symbols = [(each, file.symbols[each.definition]) for each in bindings if each.definition >= 0]
        if file.symbols[last].has("setter"):
            return [binding for binding, symbol in symbols if symbol.has("property")][-1:] or live
        return [binding for binding, symbol in symbols if symbol.has("overload") and binding not in live] + live

    def assigned(self, declared: Value | None, value: Value | None) -> Value | None:
        """A declared variable after an assignment: the value's own type, unless that says less."""
        found: list[Value | None] = []
        for option in options(value):
            if class_of(option) is not None and not isinstance(option, Type):
                same = [each for each in options(declared) if class_of(each) is class_of(option)]
                found.append(same[0] if same and isinstance(same[0], Instance) else option)
            else:
                found.append(option if isinstance(option, Functions) else declared or option)
        return join(found) or declared


def declared_type(file: File, binding: Binding) -> int:
    value = file.exprs[binding.value]
    if value.op == Op.PARAMETER:
        parameter = file.facts.definitions[value.parts[0]].parameters[value.parts[1]]
        return 0 if parameter.variadic else parameter.type
    return binding.type
