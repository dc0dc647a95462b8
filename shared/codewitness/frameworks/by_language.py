"""Tables of frameworks by language. An update links few files, and should not import every language's frameworks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Generic, TypeVar

T = TypeVar("T")


class ByLanguage(Generic[T]):
    def __init__(self, package: str, names: Mapping[str, str]) -> None:
        """`names` lists attributes of the package's modules, as in `{"java kotlin": "spring.SPRING jaxrs.JAX_RS"}`."""
        self._package = package
        self._names = {
            language: listed.split() for languages, listed in names.items() for language in languages.split()
        }
        self._loaded: dict[str, list[T]] = {}

    def __getitem__(self, language: str) -> list[T]:
        if language not in self._loaded:
            self._loaded[language] = list(map(self._load, self._names.get(language, ())))
        return self._loaded[language]

    def __iter__(self) -> Iterator[T]:
        """Those of all languages."""
        return iter(dict.fromkeys(each for language in self._names for each in self[language]))

    def _load(self, name: str) -> T:
        module, attribute = name.split(".")
        found: T = getattr(import_module(f"{self._package}.{module}"), attribute)
        return found
