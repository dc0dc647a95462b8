"""Django's settings modules, which code reads through the proxy `django.conf.settings`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from posixpath import commonpath, dirname

from msgspec import Struct

from codewitness.frameworks.terms import Term, calls_in
from codewitness.resolve.model import File

_TELLING = frozenset({"INSTALLED_APPS", "ROOT_URLCONF"})
_VARIABLE = "DJANGO_SETTINGS_MODULE"


class Setting(Struct, array_like=True, tag=True, frozen=True):
    """A constant of a module that may hold settings."""

    name: str
    text: str
    id: str
    path: str


def settings_in(file: File) -> list[Setting]:
    """A file that sets DJANGO_SETTINGS_MODULE gives that as a setting too."""
    if file.language != "python" or file.policy.is_test_file(file):
        return []
    found = [
        Setting(_VARIABLE, call.arguments[1].text(), "", file.path)
        for call in calls_in(file, ("setdefault",))
        if len(call.arguments) == 2 and call.arguments[0].expr.text == _VARIABLE
    ]
    if "settings" in file.path or not _TELLING.isdisjoint(file.scope.names):
        for name, bindings in file.scope.names.items():
            defined = next((file.symbols[each.definition] for each in bindings if each.definition >= 0), None)
            if name.isupper() and defined is not None:
                found.append(Setting(name, Term(file, bindings[0].value).text(), defined.id, file.path))
    return found


class Settings:
    """The settings modules are those in the folder of one that is named as such, or that lists apps or URLs."""

    def __init__(self, findings: Iterable[object]) -> None:
        found = [each for each in findings if isinstance(each, Setting)]
        named = tuple(f"/{each.text.replace('.', '/')}.py" for each in found if each.name == _VARIABLE)
        folders = {dirname(each.path) for each in found if each.name in _TELLING or f"/{each.path}".endswith(named)}
        self._by_name: dict[str, list[Setting]] = defaultdict(list)
        for each in found:
            if each.id and dirname(each.path) in folders:
                self._by_name[each.name].append(each)

    def named(self, name: str, reader: str) -> list[Setting]:
        """The definitions that the file at the path `reader` may see. Of several projects, the nearest has them."""
        found = self._by_name.get(name, [])
        nearness = [len(commonpath([reader, each.path])) for each in found]
        return [each for each, near in zip(found, nearness, strict=True) if near == max(nearness)]
