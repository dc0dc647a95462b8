"""pytest gives a test's parameters their values by name."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname, join

from codewitness.facts import Op, Parameter, Role
from codewitness.languages.python.scoping import PythonScoping
from codewitness.resolve.model import Symbol
from codewitness.resolve.values import Instance, Meaning

_BUILT_IN = {
    "monkeypatch": "pytest.MonkeyPatch",
    "tmp_path": "pathlib.Path",
    "capsys": "pytest.CaptureFixture",
    "capfd": "pytest.CaptureFixture",
    "caplog": "pytest.LogCaptureFixture",
    "request": "pytest.FixtureRequest",
}


class PytestFixtures(PythonScoping):
    def fixture_value(self, function: Symbol, parameter: Parameter) -> Meaning | None:
        is_test = function.name.startswith("test") and self.is_test_file(function.file)
        if parameter.optional or not (is_test or function.has("fixture")) or _is_parametrized(function, parameter.name):
            return None
        for found in self._candidates(function, parameter.name):
            fixture = found.symbol if found else None
            if fixture is not None and fixture.has("fixture") and fixture is not function:
                result = self.result_of(fixture).value
                return Meaning(self.element(result) if result and fixture.definition.yields else result, fixture, True)
        return Meaning(Instance(_BUILT_IN[parameter.name]), None, True) if parameter.name in _BUILT_IN else None

    def _candidates(self, function: Symbol, name: str) -> Iterator[Meaning | None]:
        """From the class, the module, then each `conftest.py` above it."""
        if function.owner is not None:
            yield self.class_member(function.owner, name, Role.VALUE)
        homes, folder = [function.file], function.file.path
        while folder:
            folder = dirname(folder)
            homes += filter(None, [self.files.get(join(folder, "conftest.py"))])
        for home in homes:
            yield self.namespace_member(self.module(home.scope, home.path), name, Role.VALUE)


def _is_parametrized(function: Symbol, name: str) -> bool:
    exprs = function.file.exprs
    marks = function.definition.decorators + (function.owner.definition.decorators if function.owner else ())
    for mark in (exprs[each] for each in marks):
        if mark.op == Op.CALL and exprs[mark.parts[0]].text == "parametrize" and mark.parts[1:]:
            first = exprs[mark.parts[1]]
            if name in ([exprs[part].text for part in first.parts] or first.text.replace(",", " ").split()):
                return True
    return False
