"""The packages that a lock file pins, and which of them needs which."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

_NAME = re.compile(r"@?[^\s@<>=!~;\[(]+")
_GEM = re.compile(r"^ {4}(\S+) \((.+)\)\n((?: {6}.+\n)*)", re.MULTILINE)
_YARN_ENTRY = re.compile(r'^"?(@?[^\s@"#]+)@.*:\n((?: .*\n)+)', re.MULTILINE)


class Pin(NamedTuple):
    name: str
    version: str
    needs: tuple[str, ...] = ()


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in _READERS


def read(path: str, text: str) -> list[Pin] | None:
    """None if the file is not of the shape that its name promises."""
    try:
        return list(_READERS[path.rpartition("/")[2]](text + "\n"))
    except (ValueError, msgspec.MsgspecError, RecursionError):
        return None


class _Package(msgspec.Struct):
    name: str = ""
    version: str = ""
    dependencies: dict[str, Any] | list[str | dict[str, Any]] = []
    require: dict[str, Any] | list[Any] = []
    optional: dict[str, Any] = msgspec.field(default_factory=dict, name="optionalDependencies")
    peers: dict[str, Any] = msgspec.field(default_factory=dict, name="peerDependencies")

    def pin(self, name: str = "") -> Pin:
        written = (*self.dependencies, *self.require, *self.optional, *self.peers)
        names = (str(each.get("name", "")) if isinstance(each, dict) else str(each) for each in written)
        return Pin(name or self.name, self.version, _names(names))


def _names(requirements: Iterator[str]) -> tuple[str, ...]:
    return tuple(found[0] for each in requirements if (found := _NAME.match(each.strip().strip("\"'"))))


def _toml(text: str) -> Iterator[Pin]:
    return (each.pin() for each in msgspec.convert(tomllib.loads(text).get("package", []), list[_Package]))


def _json_section(text: str, key: str, shape: Any) -> Any:
    section = msgspec.json.decode(text, type=dict[str, Any]).get(key)
    return msgspec.convert(section, shape) if section else ()


def _npm(text: str) -> Iterator[Pin]:
    for place, package in dict(_json_section(text, "packages", dict[str, _Package])).items():
        if "node_modules/" in place:
            yield package.pin(place.rpartition("node_modules/")[2])


def _composer(text: str) -> Iterator[Pin]:
    return (each.pin() for key in ("packages", "packages-dev") for each in _json_section(text, key, list[_Package]))


def _pipfile(text: str) -> Iterator[Pin]:
    for key in ("default", "develop"):
        yield from (each.pin(name) for name, each in dict(_json_section(text, key, dict[str, _Package])).items())


def _pnpm(text: str) -> Iterator[Pin]:
    """Version 9 keeps what a package needs under `snapshots`, and version 6 under `packages`."""
    for name, version, body in re.findall(r"^  '?/?(@?[^\s@']+)@(\d[^\s(':]*).*\n((?:    .*\n)*)", text, re.MULTILINE):
        yield Pin(name, version, tuple(re.findall(r"^ {6}'?([^\s':]+)'?:", body, re.MULTILINE)))


def _yarn(text: str) -> Iterator[Pin]:
    for name, body in _YARN_ENTRY.findall(text):
        version = re.search(r'^  version:? "?([^"\n]+)', body, re.MULTILINE)
        yield Pin(name, version[1] if version else "", tuple(re.findall(r'^ {4}"?([^\s":]+)', body, re.MULTILINE)))


def _gems(text: str) -> Iterator[Pin]:
    return (Pin(name, version, _names(iter(needs.splitlines()))) for name, version, needs in _GEM.findall(text))


def _go(text: str) -> Iterator[Pin]:
    return (Pin(*found) for found in re.findall(r"^(\S+) (v[^\s/]+) ", text, re.MULTILINE))


_READERS: dict[str, Callable[[str], Iterator[Pin]]] = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "Cargo.lock"), _toml),
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _npm),
    "composer.lock": _composer,
    "Pipfile.lock": _pipfile,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "Gemfile.lock": _gems,
    "go.sum": _go,
}
