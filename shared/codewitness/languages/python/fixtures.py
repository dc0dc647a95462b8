"""pytest gives a test's parameters their values by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from codewitness.graph.facts import Expr, Op, Parameter, Role
from codewitness.languages.python.scoping import PythonScoping
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.incremental.rules import Surroundings
from codewitness.resolve.incremental.uses import EVERYTHING
from codewitness.resolve.model import File, Scope, Specifier, Symbol
from codewitness.resolve.values import Instance, Meaning

_BUILT_IN = {
    "monkeypatch": "pytest.MonkeyPatch",
    "tmp_path": "pathlib.Path",
    "capsys": "pytest.CaptureFixture",
    "capfd": "pytest.CaptureFixture",
    "caplog": "pytest.LogCaptureFixture",
    "request": "pytest.FixtureRequest",
}


class _Declared(NamedTuple):
    """The fixtures of a module or class that their functions' names do not lead to."""

    renamed: dict[str, Symbol]
    automatic: list[Symbol]


class PytestFixtures(PythonScoping):
    def prepare(self) -> None:
        super().prepare()
        self._declared: dict[Scope, _Declared] = {}
        self._conftests: dict[str, list[File]] = {}

    def export_names(self, file: File) -> Mapping[str, str]:
        return {name: fixture.name for name, fixture in self._declared_in(file.scope).renamed.items()}

    def outward_notes(self, file: File) -> Mapping[str, object]:
        notes = super().outward_notes(file)
        automatic = [fixture.id for fixture in self._declared_in(file.scope).automatic]
        return {**notes, EVERYTHING: (notes.get(EVERYTHING), automatic)} if automatic else notes

    def surroundings(self, file: File, modules: Sequence[Specifier]) -> Surroundings:
        found = super().surroundings(file, modules)
        return found._replace(sight=[*found.sight, *(each.path for each in self._conftests_above(file))])

    def link_more(self, graph: GraphBuilder, file: File) -> None:
        """A test refers to each fixture that runs for it, whether or not its body uses the value."""
        for function in file.symbols:
            if function.label == "Function" and function.is_node and self._takes_fixtures(function):
                for fixture in self._used_by(function):
                    graph.edge("REFERENCES", function.id, fixture.id, function.definition.start_line)

    def fixture_value(self, function: Symbol, parameter: Parameter) -> Meaning | None:
        if not self._takes_fixtures(function) or not _asks_for_fixture(function, parameter):
            return None
        fixture = self._fixture(function, parameter.name)
        if fixture is None:
            return Meaning(Instance(_BUILT_IN[parameter.name]), None, True) if parameter.name in _BUILT_IN else None
        result = self.result_of(fixture).value
        return Meaning(self.element(result) if result and fixture.definition.yields else result, fixture, True)

    def _takes_fixtures(self, function: Symbol) -> bool:
        if function.has("fixture"):
            return True
        is_collected = function.definition.scope == 0 or function.owner is not None
        return is_collected and function.name.startswith("test") and self.is_test_file(function.file)

    def _used_by(self, function: Symbol) -> Iterator[Symbol]:
        parameters = function.definition.parameters[function.owner is not None :]
        names = [each.name for each in parameters if _asks_for_fixture(function, each)]
        marks = () if function.has("fixture") else _marks(function, "usefixtures")
        names += [each.text for mark in marks for each in mark if each.op == Op.STRING]
        yield from filter(None, (self._fixture(function, name) for name in names))
        if not function.has("fixture"):
            for scope in self._scopes_around(function):
                yield from self._declared_in(scope).automatic

    def _fixture(self, function: Symbol, name: str) -> Symbol | None:
        for scope in self._scopes_around(function):
            found = self._declared_in(scope).renamed.get(name)
            if found is None and (name in scope.names or scope.wildcards):
                named = self.namespace_member(self.module(scope, scope.file.path), name, Role.VALUE)
                found = named.symbol if named else None
            if found is not None and found.has("fixture") and found is not function:
                return found
        return None

    def _scopes_around(self, function: Symbol) -> list[Scope]:
        """Its class and that class's bases, its module, then each `conftest.py` above it."""
        classes = [each.of for each in self.order(function.owner)] if function.owner else []
        bodies = [body for each in classes if isinstance(each, Symbol) and (body := each.body)]
        return bodies + [home.scope for home in (function.file, *self._conftests_above(function.file))]

    def _conftests_above(self, file: File) -> list[File]:
        if file.folder not in self._conftests:
            folders = file.folder.split("/") if file.folder else []
            paths = ("/".join([*folders[:depth], "conftest.py"]) for depth in range(len(folders), -1, -1))
            self._conftests[file.folder] = [self.files[path] for path in paths if path in self.files]
        return self._conftests[file.folder]

    def _declared_in(self, scope: Scope) -> _Declared:
        if scope not in self._declared:
            found = self._declared[scope] = _Declared({}, [])
            for fixture in (each for each in self.declared_in(scope) if each.has("fixture")):
                exprs = fixture.file.exprs
                for option in (each for mark in _marks(fixture, "fixture") for each in mark if each.op == Op.KEYWORD):
                    if option.text == "name":
                        found.renamed[exprs[option.parts[0]].text] = fixture
                if fixture.has("autouse"):
                    found.automatic.append(fixture)
        return self._declared[scope]


def _marks(function: Symbol, name: str) -> Iterator[list[Expr]]:
    """The arguments of each decorator of that name, on the function or its class."""
    exprs = function.file.exprs
    for index in function.definition.decorators + (function.owner.definition.decorators if function.owner else ()):
        if exprs[index].op == Op.CALL and function.file.facts.callee_name(index) == name:
            yield [exprs[argument] for argument in exprs[index].parts[1:]]


def _asks_for_fixture(function: Symbol, parameter: Parameter) -> bool:
    exprs = function.file.exprs
    for listed in (mark[0] for mark in _marks(function, "parametrize") if mark):
        if parameter.name in ([exprs[part].text for part in listed.parts] or listed.text.replace(",", " ").split()):
            return False
    return not parameter.optional and not parameter.variadic
