"""Names in languages where the files of a project fill namespaces together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import commonpath, join, normpath
from typing import ClassVar

from codewitness.graph.facts import Binding, Expr, Import, Op, Role, ScopeKind
from codewitness.languages.shallow.expressions import ROOT
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.policy import Policy
from codewitness.resolve.values import UNKNOWN, External, Functions, Instance, Meaning, Namespace, Type, Value

Entry = tuple[Scope, Binding]


def symbol_of(entry: Entry) -> Symbol | None:
    scope, binding = entry
    return scope.file.symbols[binding.definition] if binding.definition >= 0 else None


def within(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace and name else namespace or name


def _in_role(entries: list[Entry], role: int) -> list[Entry]:
    """Those that fit a use, or else the classes. For anything but a type, whatever there is comes last."""
    by_label = defaultdict(list)
    for entry in entries:
        symbol = symbol_of(entry)
        by_label[symbol.label if symbol else "Class"].append(entry)
    if role == Role.TYPE:
        return by_label["Class"]
    return by_label["Function" if role == Role.CALLEE else "Variable"] or by_label["Class"] or entries


class ShallowScoping(Policy):
    """A name that may mean several things means nothing: no edge is better than a wrong one."""

    implicit_this: ClassVar[bool] = True
    sees_outer_namespaces: ClassVar[bool] = False
    """Whether code in `a.b` sees the names of `a`."""
    is_dynamic: ClassVar[bool] = False
    """Whether a variable may come to hold a value of another type."""
    file_private: ClassVar[frozenset[str]] = frozenset({"private", "fileprivate"})

    def prepare(self) -> None:
        self.entries: dict[str, dict[str, list[Entry]]] = defaultdict(dict)
        """What each namespace declares, by its name."""
        self.namespace_names: dict[Scope, str] = {}
        self.namespaces: dict[str, Namespace] = {"": Namespace("")}
        self._by_basename: dict[str, list[File]] = defaultdict(list)
        for file in self.files.values():
            self._by_basename[file.basename].append(file)
            for scope in file.scopes:
                self._index(scope)

    def root_of(self, file: File) -> str:
        """The namespace that a file's top level belongs to."""
        return ""

    def is_open(self, symbol: Symbol) -> bool:
        """Whether other files can add to what a definition holds."""
        return symbol.definition.kind == "namespace"

    def _index(self, scope: Scope) -> None:
        if scope.parent is None:
            name = self.root_of(scope.file)
        elif scope.symbol and scope.parent in self.namespace_names and self.is_open(scope.symbol):
            name = within(self.namespace_names[scope.parent], scope.symbol.name)
        else:
            return
        self.namespace_names[scope] = prefix = name
        while prefix not in self.namespaces:
            self.namespaces[prefix] = Namespace(prefix)
            prefix = prefix.rpartition(".")[0]
        self.namespaces[name].scopes.append(scope)
        for key, bindings in scope.names.items():
            offered = [(scope, each) for each in bindings if each.definition >= 0 or each.exported]
            if offered:
                self.entries[name].setdefault(key, []).extend(offered)

    def find_file(self, importer: File, path: str, *, beside: bool = True) -> File | None:
        """The file at that path from the importer, or else the nearest whose path ends so."""
        if beside and (found := self.files.get(normpath(join(importer.folder, path)))) is not None:
            return found
        named = [each for each in self._by_basename.get(path.rpartition("/")[2], ()) if each is not importer]
        fitting = [each for each in named if f"/{each.path}".endswith(f"/{path}")]
        nearness = [len(commonpath([importer.path, each.path])) for each in fitting]
        return fitting[nearness.index(max(nearness))] if fitting and nearness.count(max(nearness)) == 1 else None

    def lookup(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        if name == ROOT:
            return Meaning(self.namespaces[""])
        for current in scopes_around(scope):
            if current.kind == ScopeKind.CLASS:
                found = self.in_class(current, name, role, position, True)
            elif current in self.namespace_names:
                found = self._in_namespace_scope(current, name, role, position)
            else:
                found = self._local(current, name, role, position) or self._in_receiver(current, name, role)
            found = found or self.in_wildcards(current, name, role)
            if found is not None:
                return found
        return self.beyond_file(scope.file, name, role)

    def beyond_file(self, file: File, name: str, role: int) -> Meaning | None:
        return None

    def _local(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        bindings = self.in_role(scope, scope.names[name], role) if name in scope.names else ()
        if self.is_dynamic:
            return self.meaning_of(scope, bindings, role)
        declared = [each for each in bindings if each.definition < 0 and each.position <= position]
        return self.meaning_of(scope, declared[-1:] or [each for each in bindings if each.definition >= 0], role)

    def _in_receiver(self, scope: Scope, name: str, role: int) -> Meaning | None:
        """A function that is written apart from its class or namespace sees what that holds."""
        receiver = scope.symbol.definition.receiver if scope.symbol and self.implicit_this else 0
        holder = self.value(scope.file, receiver) if receiver else None
        if isinstance(holder, Type | Namespace):
            return self.member(holder, name, role)
        return None

    def in_class(self, scope: Scope, name: str, role: int, position: int, inline: bool) -> Meaning | None:
        if not self.implicit_this:
            return None
        receiver = self.this(scope)
        found = self.member(receiver, name, role) if receiver else None
        if found is not None and (found.symbol or not isinstance(found.value, External)):
            return found
        return self._local(scope, name, role, position)

    def _in_namespace_scope(self, scope: Scope, name: str, role: int, position: int) -> Meaning | None:
        own = scope.names.get(name, ())
        if any(each.definition < 0 for each in own) and (found := self._local(scope, name, role, position)):
            return found
        namespace = self.namespace_names[scope]
        outer = self.namespace_names[scope.parent] if scope.parent else None
        while (found := self.declared(namespace, name, role, scope.file)) is None:
            namespace = namespace.rpartition(".")[0]
            if not self.sees_outer_namespaces or outer is None or len(namespace) <= len(outer):
                break
        return found

    def exported(self, namespace: Namespace, name: str, role: int) -> Meaning | None:
        return self.declared(namespace.name, name, role, None)

    def declared(self, namespace: str, name: str, role: int, seen_from: File | None) -> Meaning | None:
        """What a namespace holds under a name, as far as a file can see it."""
        entries = _in_role(
            [each for each in self.entries[namespace].get(name, ()) if self.can_see(seen_from, each)], role
        )
        if entries:
            return self.settle(entries, role, seen_from)
        inner = self.namespaces.get(within(namespace, name))
        return Meaning(inner) if inner and role != Role.CALLEE else None

    def can_see(self, file: File | None, entry: Entry) -> bool:
        symbol = symbol_of(entry)
        return entry[0].file is file or symbol is None or self.file_private.isdisjoint(symbol.definition.modifiers)

    def settle(self, entries: list[Entry], role: int, seen_from: File | None) -> Meaning:
        """Functions are told apart at the call. Of anything else, the file's own comes first."""
        symbols = [symbol for each in entries if (symbol := symbol_of(each))]
        if len(symbols) == len(entries) and all(symbol.label == "Function" for symbol in symbols):
            return Meaning(Functions(tuple(symbols)))
        near = [each for each in entries if each[0].file is seen_from] or entries
        found = {self.binding_meaning(scope.file, binding, role) for scope, binding in near}
        return found.pop() if len(found) == 1 else UNKNOWN

    def meaning_of(self, scope: Scope, bindings: Sequence[Binding], role: int) -> Meaning | None:
        if len(bindings) < 2:
            return super().meaning_of(scope, bindings, role)
        defined = [each for each in bindings if each.definition >= 0]
        if len(defined) == len(bindings):
            return self.settle([(scope, each) for each in bindings], role, scope.file)
        return UNKNOWN

    def resolve(self, dotted: str) -> Value | None:
        """What a full name leads to."""
        found: Value | None = self.namespaces[""]
        for name in filter(None, dotted.split(".")):
            meaning = self.member(found, name, Role.VALUE) if found else None
            found = meaning.value if meaning else None
        return found

    def locate(self, file: File, module: Expr) -> Value | None:
        return self.resolve(module.text) or External(module.text)

    def import_meaning(self, file: File, index: int, role: int) -> Meaning:
        """The project shares namespaces such as `org` with the outside."""
        expr = file.exprs[index]
        source = self.value(file, expr.parts[0])
        found = self.member(source, expr.text, role) if source else None
        if found is None and isinstance(source, Namespace) and expr.text not in self.entries[source.name]:
            return Meaning(External(within(source.name, expr.text)))
        return found or UNKNOWN

    def import_targets(self, file: File, imported: Import) -> Iterable[File | str]:
        """An import of a whole namespace goes to the files that declare the names which the importer uses."""
        expr, meaning = file.exprs[imported.target], self.meaning(file, imported.target)
        if expr.op == Op.IMPORTED and meaning.value is None:
            meaning = self.imported(file, imported.target, Role.TYPE)
        value = meaning.value
        if isinstance(value, Namespace):
            names = dict.fromkeys(each.text for each in file.exprs if each.op == Op.NAME)
            found = [
                self.namespace_member(value, name, Role.VALUE) for name in names if name in self.entries[value.name]
            ]
            return [home for each in found if each for home in self._homes(each)]
        return self._homes(meaning)

    def _homes(self, meaning: Meaning) -> Sequence[File | str]:
        if isinstance(meaning.value, Functions):
            return [symbol.file for symbol in meaning.value.symbols]
        return [meaning.symbol.file] if meaning.symbol else self.homes(meaning.value)

    def symbol_value(self, symbol: Symbol) -> Value | None:
        if symbol.definition.kind == "object":
            return Instance(symbol)
        return super().symbol_value(symbol)
