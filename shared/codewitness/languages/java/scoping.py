"""Java's rules for names: variables, methods, types and packages each have their own."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Import, Op, Role, ScopeKind
from codewitness.languages.java.expressions import METHOD_ROLE
from codewitness.languages.java.jdk import JDK, OBJECT
from codewitness.languages.java.projects import Projects, is_top_class, source_root
from codewitness.resolve.catalog import Catalog
from codewitness.resolve.incremental.rules import ROOT, Surroundings
from codewitness.resolve.incremental.uses import EVERYTHING, Name
from codewitness.resolve.model import File, Outline, Scope, Specifier, Symbol
from codewitness.resolve.nominal import NominalPolicy
from codewitness.resolve.values import External, Instance, Meaning, Namespace, Type, Value

_TEST_PATH = re.compile(r"(^|/)(src/(it|\w*Test|test\w*)|tests?|javatests)/")
_PACKAGE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)*(?=\.|$)")
_TOP_PACKAGES = frozenset({"java", "javax", "jakarta", "jdk", "sun", "org", "com", "net", "io", "android", "lombok"})


class JavaScoping(NominalPolicy):
    catalog: ClassVar[Catalog] = JDK
    root: ClassVar[Instance] = OBJECT
    has_outlines: ClassVar[bool] = True
    manifest_endings: ClassVar[tuple[str, ...]] = ("pom.xml", ".gradle", ".gradle.kts")

    def prepare(self) -> None:
        super().prepare()
        self._projects = Projects(self.files, self.manifests)
        self._packages: dict[tuple[str, str], Namespace] = {}
        self._roots: dict[Namespace, str] = {}

    def attach_members(self) -> None:
        """Java has none to attach, and looking would read every file."""

    def outline(self, file: File) -> Outline:
        facts = file.peek()
        return Outline(
            package=facts.package, declared=tuple(each.name for each in facts.definitions if is_top_class(each))
        )

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        packages = (self._projects.packages.get(module.text, ()) for module in modules)
        return Surroundings([ROOT], [[each.path for each in files] for files in packages])

    def layout(self) -> Mapping[Name, object]:
        found: dict[Name, set[object]] = defaultdict(set)
        for package in self._projects.packages:
            found[Name(EVERYTHING, package.rpartition(".")[2])].add(package)
        namesakes = [name for name, files in self._projects.classes.items() if len(files) > 1]
        dependencies = self._projects.dependencies() if namesakes else ()
        for name in namesakes:
            found[Name(EVERYTHING, name.rpartition(".")[2])].add(dependencies)
        return found

    def module_name(self, file: File) -> str:
        return f"{file.outline.package}.{file.stem}".removeprefix(".")

    def qualified_name(self, symbol: Symbol) -> str:
        return f"{symbol.file.facts.package}.{symbol.nested_name}".removeprefix(".")

    def is_test_file(self, file: File) -> bool:
        """A package that is called `test` does not make the main sources tests."""
        return bool(_TEST_PATH.search(source_root(file) or file.path))

    def package_name(self, external: str) -> str:
        found = _PACKAGE.match(external)
        return found[0] if found else external.partition(".")[0]

    def _package(self, name: str, root: str) -> Namespace:
        if (name, root) not in self._packages:
            package = self._packages[name, root] = Namespace(name)
            self._roots[package] = root
        return self._packages[name, root]

    def package_of(self, file: File) -> Namespace:
        return self._package(file.facts.package, source_root(file))

    def external(self, name: str) -> Value | None:
        return Type(Instance(name)) if JDK.has_class(name) else External(name)

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        """What a qualified name leads to. The project shares packages such as `org` with the outside."""
        dotted, root = f"{namespace.name}.{name}".removeprefix("."), self._roots[namespace]
        if (symbol := self._projects.find(dotted, root)) is not None:
            return self.symbol_meaning(symbol)
        return Meaning(self._package(dotted, root) if dotted in self._projects.packages else self.external(dotted))

    def _class_in(self, package: Namespace, name: str) -> Meaning | None:
        dotted = f"{package.name}.{name}".removeprefix(".")
        is_known = dotted in self._projects.classes or JDK.has_class(dotted)
        return self.namespace_member(package, name, Role.TYPE) if is_known else None

    def locate(self, file: File, module: Expr) -> Value | None:
        first, *rest = module.text.split(".")
        found = self.namespace_member(self._package("", source_root(file)), first, Role.TYPE)
        for name in rest:
            found = self.member(found.value, name, Role.TYPE) if found and found.value else None
        return (found and found.value) or External(module.text)

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        """A wildcard goes to the files whose classes are named, not to the whole package."""
        expr = file.exprs[imported.target]
        source = self.value(file, expr.parts[0] if expr.op == Op.IMPORTED else imported.target)
        if not isinstance(source, Namespace):
            return self.homes(source)
        names = dict.fromkeys(each.text for each in file.exprs if each.op == Op.NAME)
        found = [each.symbol.file for name in names if (each := self._class_in(source, name)) and each.symbol]
        if not found:
            self.sought.add(Specifier(source.name))
        return found or self._projects.packages[source.name] or [source.name]

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        wanted = Role.CALLEE if role == METHOD_ROLE else role
        return [binding for binding in bindings if _role_of(scope.file, binding) == wanted]

    def in_scope(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        file, bindings = scope.file, scope.names[name]
        if scope.kind != ScopeKind.MODULE:
            declared = [each for each in self.in_role(scope, bindings, role) if each.position <= position]
            return self.meaning_of(scope, declared[-1:], role)
        if (own := self.meaning_of(scope, self.in_role(scope, _not_imported(bindings), role), role)) is not None:
            return own
        for binding in bindings:
            expr = file.exprs[binding.value]
            if expr.op == Op.IMPORTED:
                found = self._static_member(self.value(file, expr.parts[0]), name, role, is_named=True)
            else:
                found = self._imported_type(file, binding) if expr.op == Op.IMPORT and role == Role.TYPE else None
            if found is not None:
                return found
        return None

    def _imported_type(self, file: File, binding: Binding) -> Meaning:
        value = self.value(file, binding.value)
        of = value.instance.of if isinstance(value, Type) and isinstance(value.instance, Instance) else None
        return Meaning(value, of if isinstance(of, Symbol) else None)

    def _static_member(self, source: Value | None, name: str, role: int, *, is_named: bool = False) -> Meaning | None:
        """What an import takes from a class. Of an unknown class it takes only the name that it spells out."""
        if isinstance(source, Type) and isinstance(source.instance, Instance):
            found = self.known_member(source.instance, source, name, role)
            return found or (self.member(source, name, role) if is_named and role == Role.CALLEE else None)
        return Meaning(External(f"{source.name}.{name}")) if is_named and isinstance(source, External) else None

    @abstractmethod
    def known_member(self, instance: Instance, receiver: Value, name: str, role: int) -> Meaning | None:
        """A member that the project or the JDK declares."""

    def binding_meaning(self, file: File, binding: Binding, role: int) -> Meaning:
        if binding.type and binding.definition >= 0:
            return Meaning(self.type_at(file, binding.type), file.symbols[binding.definition])
        if binding.definition >= 0 and file.exprs[binding.value].op == Op.PARAMETER:
            return Meaning(self.value(file, binding.value), file.symbols[binding.definition])
        return super().binding_meaning(file, binding, role)

    def in_class(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        receiver = self.this(scope)
        return self.known_member(receiver, receiver, name, role) if isinstance(receiver, Instance) else None

    def beyond_file(self, file: File, name: str, role: int) -> Meaning | None:
        if role == Role.TYPE and (found := self._class_in(self.package_of(file), name)) is not None:
            return found
        for source in self._wildcards(file):
            if isinstance(source, Type):
                found = self._static_member(source, name, role)
            elif role != Role.TYPE:
                continue
            elif isinstance(source, Namespace):
                found = self._class_in(source, name)
            else:
                found = _jdk_class(source.name, name)
            if found is not None:
                return found
        return _jdk_class("java.lang", name) if role == Role.TYPE else None

    def _wildcards(self, file: File) -> list[Namespace | Type | External]:
        sources = [self.value(file, file.facts.imports[index].target) for index in file.scope.wildcards]
        return [source for source in sources if isinstance(source, Namespace | Type | External)]

    def undeclared_name(self, file: File, name: str, role: int) -> Meaning | None:
        """A package, or something outside: named after the one wildcard import that can have brought it in."""
        is_capital = name[:1].isupper()
        if role != Role.CALLEE and not is_capital:
            is_package = role == Role.TYPE or name in _TOP_PACKAGES or name in self._projects.packages
            return self.namespace_member(self._package("", source_root(file)), name, role) if is_package else None
        is_member = role == Role.CALLEE or (role == Role.VALUE and name.isupper())
        sources = [
            source.name
            for source in self._wildcards(file)
            if isinstance(source, External)
            and source.name not in JDK.packages
            and is_member == (self.package_name(source.name) != source.name)
        ]
        if len(sources) == 1:
            return Meaning(External(f"{sources[0]}.{name}"))
        if is_member:
            return Meaning(External("")) if sources else None
        return Meaning(External(name))


def _not_imported(bindings: Sequence[Binding]) -> list[Binding]:
    return [binding for binding in bindings if binding.definition >= 0]


def _role_of(file: File, binding: Binding) -> int:
    if binding.definition < 0 or binding.type or binding.value:
        return Role.VALUE
    label = file.symbols[binding.definition].label
    return Role.CALLEE if label == "Function" else Role.VALUE if label == "Variable" else Role.TYPE


def _jdk_class(package: str, name: str) -> Meaning | None:
    return Meaning(Type(Instance(f"{package}.{name}"))) if JDK.has_class(f"{package}.{name}") else None
