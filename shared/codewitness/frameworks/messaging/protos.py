"""The services that .proto files declare."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from posixpath import commonpath
from typing import NamedTuple

from codewitness.graph.links.directory import squashed

_IGNORED = re.compile(r'("/[^"\n]*")|"(?:[^"\\\n]|\\.)*+"|//[^\n]*|/\*.*?\*/', re.DOTALL)
"""Comments, and all strings but paths."""
_DECLARATION = re.compile(
    r"\bpackage\s+([\w.]+)\s*;|\bservice\s+(\w+)\s*\{|\brpc\s+(\w+)\s*\("
    r'|\b(get|put|post|patch|delete)\s*[:=]\s*"(/[^"]*)"'
)


class Contract(NamedTuple):
    package: str
    name: str
    path: str
    methods: dict[str, str]
    """By their squashed names, since each language spells them in its own way."""
    over_http: dict[str, list[tuple[str, str]]]
    """The verbs and URLs that `google.api.http` gives each method."""

    @property
    def qualified(self) -> str:
        return f"{self.package}.{self.name}".lstrip(".")

    def method(self, written: str) -> str | None:
        plain = squashed(written)
        return self.methods.get(plain) or self.methods.get(plain.removesuffix("async"))


class Contracts:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._by_name: dict[str, list[Contract]] = defaultdict(list)
        for path, text in files.items():
            if path.endswith(".proto"):
                self._read(path, text)

    def _read(self, path: str, text: str) -> None:
        package = method = ""
        contract = Contract("", "", path, {}, {})
        for declared, service, rpc, verb, url in _DECLARATION.findall(_IGNORED.sub(r"\1 ", text)):
            package, method = declared or package, rpc or method
            if service:
                contract = Contract(package, service, path, {}, {})
                self._by_name[service].append(contract)
            elif rpc:
                contract.methods[squashed(rpc)] = rpc
            elif verb:
                contract.over_http.setdefault(method, []).append((verb.upper(), url))

    def find(self, service: str, path: str, source: str) -> Contract | None:
        """The one whose package the generated code's name ends in, as `v2` does, and then the nearest."""

        def fit(contract: Contract) -> tuple[int, int]:
            named = sum(part in source.lower() for part in contract.package.lower().split("."))
            return named - contract.package.count("."), len(commonpath([path, contract.path]))

        return max(self._by_name.get(service, ()), key=fit, default=None)
