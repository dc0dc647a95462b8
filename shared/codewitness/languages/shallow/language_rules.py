"""How each language differs from the shared rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from posixpath import dirname, join, normpath
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Import, Op, Role, ScopeKind
from codewitness.languages.shallow.expressions import UNLABELLED
from codewitness.languages.shallow.extractor import EXPORT
from codewitness.languages.shallow.policy import ShallowPolicy
from codewitness.languages.shallow.scoping import Entry, symbol_of
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import External, Functions, Instance, Meaning, Namespace, Site, Type, Value, class_of


class PhpPolicy(ShallowPolicy):
    implicit_this: ClassVar[bool] = False
    is_dynamic: ClassVar[bool] = True
    has_overloads: ClassVar[bool] = False
    calling_constructs: ClassVar[bool] = False
    constructor_name: ClassVar[str] = "__construct"
    inherits_constructors: ClassVar[bool] = True

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        path = file.exprs[imported.target].text
        if "/" not in path:
            return super().import_targets(file, imported)
        return filter(None, [self.files.get(normpath(join(file.folder, path)))])

    def own_member(self, of: Symbol | str, name: str, role: int) -> Meaning | None:
        """A property is never what `$this->name()` calls."""
        found = super().own_member(of, name, role)
        return found if found and isinstance(found.value, Functions) == (role == Role.CALLEE) else None


class RubyPolicy(ShallowPolicy):
    is_dynamic: ClassVar[bool] = True
    has_overloads: ClassVar[bool] = False
    calling_constructs: ClassVar[bool] = False
    constructor_name: ClassVar[str] = "initialize"
    inherits_constructors: ClassVar[bool] = True

    def prepare(self) -> None:
        # A class and its instances each have methods of their own.
        for scope in (scope for file in self.files.values() for scope in file.scopes if scope.kind == ScopeKind.CLASS):
            bindings = [each for namesakes in scope.names.values() for each in namesakes]
            scope.names = {}
            for binding in bindings:
                is_static = (symbol := symbol_of((scope, binding))) is not None and symbol.has("static")
                scope.names.setdefault(f"self.{binding.name}" if is_static else binding.name, []).append(binding)
        super().prepare()

    def is_open(self, symbol: Symbol) -> bool:
        return symbol.label == "Class" or super().is_open(symbol)

    def is_part(self, symbol: Symbol) -> bool:
        return symbol.scope in self.namespace_names

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        feature = file.exprs[imported.target].text
        path = feature.removesuffix(".rb") + ".rb"
        if feature.startswith("."):
            return filter(None, [self.files.get(normpath(join(file.folder, path)))])
        found = self.find_file(file, f"lib/{path}", beside=False) or self.files.get(path)
        return [found or self.files.get(f"test/{path}") or self.files.get(f"spec/{path}") or feature]

    def package_name(self, external: str) -> str:
        return re.split(r"[./]", external)[0]

    def this(self, scope: Scope) -> Value | None:
        """It is the class itself, except in the methods of its instances."""
        receiver = super().this(scope)
        holder = scope.holder
        is_instance = holder is not None and holder.label == "Function" and not holder.has("static")
        return receiver if is_instance or receiver is None else Type(receiver)

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        """A method is sought in `self` alone, and not in the classes around it."""
        if name[0].isupper() and role != Role.CALLEE:
            around = (self.namespace_names[each] for each in scopes_around(scope) if each in self.namespace_names)
            found = next(filter(None, (self.declared(each, name, role, scope.file) for each in around if each)), None)
            inherited = found or (role != Role.TYPE and self._of_self(scope, name, role))
            return inherited or self.declared("", name, role, scope.file)
        if role == Role.CALLEE:
            found = self._of_self(scope, name, role) or self.declared("", name, role, scope.file)
            return found if found and not isinstance(found.value, Type) else None
        return super().lookup(scope, name, role, position)

    def _of_self(self, scope: Scope, name: str, role: int) -> Meaning | None:
        return self.member(receiver, name, role) if (receiver := self.this(scope)) else None

    def in_class(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        return None

    def static_member(self, of: Type, name: str, role: int) -> Meaning | None:
        symbol = class_of(of)
        if symbol is None:
            return None
        if name[0].isupper() and role != Role.CALLEE:
            found = self.declared(".".join(symbol.nesting()), name, role, None)
            return found or super().static_member(of, name, role)
        # A module's plain methods answer on the module itself after `module_function` or `extend self`.
        plain = self.own_member(symbol, name, role) if symbol.definition.kind == "trait" else None
        return super().static_member(of, f"self.{name}", role) or plain


class KotlinPolicy(ShallowPolicy):
    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return method.has("override") and super().overrides(method, other)


class ScalaPolicy(ShallowPolicy):
    def locate(self, file: File, module: Expr) -> Value | None:
        """An import may start from any name in scope."""
        first, *rest = module.text.split(".")
        found = self.lookup(file.scopes[module.scope], first, Role.VALUE, 0) if first else Meaning(self.namespaces[""])
        for name in rest:
            found = self.member(found.value, name, Role.VALUE) if found and found.value else None
        return (found and found.value) or super().locate(file, module)

    def settle(self, entries: list[Entry], role: int, seen_from: File | None) -> Meaning:
        """A class shares its name with its companion. Calling that name constructs, unless there is an `apply`."""
        objects = [each for each in entries if (symbol := symbol_of(each)) and symbol.has("object")]
        wants_object = role == Role.VALUE or (role == Role.CALLEE and any(map(_has_apply, objects)))
        chosen = objects if wants_object else [each for each in entries if each not in objects]
        return super().settle(chosen or entries, role, seen_from)

    def callables(self, callee: Value, call: Expr) -> Sequence[Value]:
        of = class_of(callee)
        if of is not None and of.has("object") and call.op == Op.CALL:
            found = self.member(callee, "apply", Role.CALLEE)
            return (found.value,) if found and isinstance(found.value, Functions) else ()
        return super().callables(callee, call)

    def accepts(self, function: Symbol, file: File, call: Expr) -> bool:
        return function.definition.signature.count("(") > 0 and super().accepts(function, file, call)


def _has_apply(entry: Entry) -> bool:
    symbol = symbol_of(entry)
    return bool(symbol and symbol.body and "apply" in symbol.body.names)


class SwiftPolicy(ShallowPolicy):
    constructor_name: ClassVar[str] = "init"
    inherits_constructors: ClassVar[bool] = True

    def prepare(self) -> None:
        self._is_package = any(file.basename == "Package.swift" for file in self.files.values())
        super().prepare()

    def root_of(self, file: File) -> str:
        """The target, if the project is a package, as its manager lays them out."""
        match = re.search(r"(?:^|/)(?:Sources|Tests)/(\w+)/", file.path)
        return match[1] if match and self._is_package else ""

    def locate(self, file: File, module: Expr) -> Value | None:
        return self.namespaces.get(module.text) or External(module.text)

    def base_label(self, symbol: Symbol, written: str, base: Symbol | str) -> str:
        first = symbol.definition.bases[:1]
        is_first = isinstance(base, Symbol) or (first and symbol.file.dotted(first[0]) == base)
        may_inherit = symbol.definition.kind == "class" and is_first
        return super().base_label(symbol, written if may_inherit else "IMPLEMENTS", base)

    def accepts(self, function: Symbol, file: File, call: Expr) -> bool:
        """The labels are part of a function's name. A trailing closure has none."""
        given = [file.exprs[each].text for each in call.parts[1:]]
        for label, parameter in zip(_labels(function), function.definition.parameters, strict=False):
            if given and (given[0] == label or (not given[0] and not parameter.optional)):
                given.pop(0)
            elif not parameter.optional and not function.has("variadic"):
                return False
        optional = sum(each.optional for each in function.definition.parameters)
        if function.has("variadic"):
            return set(given) <= {UNLABELLED, "", *_labels(function)}
        return not any(given) and len(given) <= optional

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        return _labels(method) == _labels(other) and super().overrides(method, other)


def _labels(function: Symbol) -> list[str]:
    return [each[:-1] for each in function.definition.modifiers if each.endswith(":")]


class DartPolicy(ShallowPolicy):
    has_overloads: ClassVar[bool] = False
    has_namespaces: ClassVar[bool] = False
    manifest_endings: ClassVar[tuple[str, ...]] = ("pubspec.yaml",)

    def prepare(self) -> None:
        self._packages = {
            match[1]: join(dirname(path), "lib")
            for path, text in self.manifests.items()
            if (match := re.search(r"^name: *['\"]?(\w+)", text, re.MULTILINE))
        }
        self._libraries: dict[File, File] = {}
        for file in self.files.values():
            for uri in (file.exprs[each.target].text for each in file.facts.imports):
                if uri.startswith("part:") and (part := self._file(file, uri)) is not None:
                    self._libraries[part] = file
        super().prepare()

    def root_of(self, file: File) -> str:
        """A library, with its parts. No name in the source can spell it."""
        return "/" + self._libraries.get(file, file).path.replace(".", "/")

    def _file(self, importer: File, written: str) -> File | None:
        uri = written.removeprefix("part:").partition(" ")[0]
        package, _, path = uri.removeprefix("package:").partition("/")
        if uri.startswith("package:"):
            return self.files.get(join(self._packages[package], path)) if package in self._packages else None
        return self.files.get(normpath(join(importer.folder, uri)))

    def locate(self, file: File, module: Expr) -> Value | None:
        target = self._file(file, module.text)
        return self.namespaces[self.root_of(target)] if target else None

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        expr = file.exprs[imported.target]
        uri = (file.exprs[expr.parts[0]] if expr.op == Op.IMPORTED else expr).text.partition(" ")[0]
        return [self._file(file, uri) or (uri if uri.startswith(("dart:", "package:")) else "")]

    def import_meaning(self, file: File, index: int, role: int) -> Meaning:
        found = super().import_meaning(file, index, role)
        return Meaning(None) if isinstance(found.value, External) else found

    def package_name(self, external: str) -> str:
        return external.removeprefix("package:").partition("/")[0]

    def in_wildcards(self, scope: Scope, name: str, role: int, exported: bool = False) -> Meaning | None:
        file = scope.file
        for imported in (file.facts.imports[index] for index in scope.wildcards):
            if imported.exported == exported and name not in file.exprs[imported.target].text.split():
                source = self.value(file, imported.target)
                if source is not None and (found := self.member(source, name, role)) is not None:
                    return found
        return None

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        if name.startswith("_"):
            return None
        passed_on = (self.in_wildcards(scope, name, role, exported=True) for scope in namespace.scopes)
        return super().exported(namespace, name, role) or next(filter(None, passed_on), None)

    def beyond_file(self, file: File, name: str, role: int) -> Meaning | None:
        """A part sees the imports of its library."""
        library = self._libraries.get(file)
        return (
            self.lookup(library.scope, name, role, len(library.exprs))
            if library and library not in self._libraries
            else None
        )

    def base_label(self, symbol: Symbol, written: str, base: Symbol | str) -> str:
        return written

    def site(self, file: File, index: int) -> Site | None:
        """`Type.name()` constructs where `name` is a constructor."""
        found = super().site(file, index)
        named = found.functions[0] if found and found.functions and not found.classes else None
        if found and named and named.owner and named.definition.kind == "constructor":
            return Site(found.functions, (named.owner,), (), found.inferred)
        return found


class LuaPolicy(ShallowPolicy):
    implicit_this: ClassVar[bool] = False
    is_dynamic: ClassVar[bool] = True
    has_overloads: ClassVar[bool] = False
    has_namespaces: ClassVar[bool] = False
    file_private: ClassVar[frozenset[str]] = frozenset({"local"})

    def _required(self, file: File, module: str) -> File | None:
        path = module.replace(".", "/")
        found = (self.find_file(file, f"{path}{end}", beside=False) for end in (".lua", "/init.lua"))
        # A bare name is sought at the roots of the search path, so a namesake deep in the project is not it.
        return next((each for each in found if each and ("/" in path or _is_lua_root(each, file, path))), None)

    def locate(self, file: File, module: Expr) -> Value | None:
        target = self._required(file, module.text)
        if target is None:
            return External(module.text)
        returned = target.scope.names.get(EXPORT)
        return self.value(target, returned[-1].value) if returned else None

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        module = file.exprs[imported.target].text
        return [self._required(file, module) or module]

    def in_role(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Sequence[Binding]:
        """`local f`, with no value, only makes room for the function that follows."""
        functions = [each for each in bindings if (found := symbol_of((scope, each))) and found.label == "Function"]
        return [each for each in bindings if each.value or each in functions] if functions else bindings

    def declared(self, namespace: str, name: str, role: int, seen_from: File | None) -> Meaning | None:
        if seen_from is not None and name in seen_from.scope.names:
            return self.meaning_of(
                seen_from.scope, self.in_role(seen_from.scope, seen_from.scope.names[name], role), role
            )
        return super().declared(namespace, name, Role.CALLEE if role == Role.CALLEE else Role.VALUE, seen_from)

    def this(self, scope: Scope) -> Value | None:
        """`self` is the table that the nearest function with a receiver, or in a table, belongs to."""
        owners = (
            each.symbol.owner
            for each in scopes_around(scope)
            if each.symbol and each.symbol.label == "Function" and each.symbol.name
        )
        owner = next(owners, None)
        return Instance(owner) if owner else None


def _is_lua_root(module: File, importer: File, name: str) -> bool:
    root = module.path.removesuffix("/init.lua").removesuffix(".lua").removesuffix(name).rstrip("/")
    return root.rpartition("/")[2] in ("", "lua", "src", "lib") or root == importer.folder
