"""The statements of MyBatis's XML files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from codewitness.frameworks.terms import HOLE

_VERBS = ("select", "insert", "update", "delete")
_MAX_ELEMENTS = 400
"""In one statement. Fragments may include each other."""


class Mappers:
    def __init__(self) -> None:
        self._statements: list[tuple[str, str, Element]] = []
        self._fragments: dict[str, Element] = {}
        self._budget = 0

    def add(self, path: str, text: str) -> None:
        """Raises ElementTree.ParseError."""
        root = ElementTree.fromstring(text.lstrip())
        for element in root if root.tag == "mapper" else ():
            name = f"{root.get('namespace')}.{element.get('id')}"
            if element.tag in _VERBS:
                self._statements.append((path, name, element))
            elif element.tag == "sql":
                self._fragments[name] = element

    def statements(self) -> Iterator[tuple[str, str, str]]:
        """The path, the qualified name and the SQL of each."""
        for path, name, element in self._statements:
            self._budget = _MAX_ELEMENTS
            yield path, name, re.sub(r"(?i)\bwhere\s+(and|or)\b", "WHERE", self._text(element, name))

    def _text(self, element: Element, holder: str) -> str:
        """As if every condition held."""
        self._budget -= 1
        if self._budget < 0 or element.tag == "selectKey":
            return ""
        if element.tag == "include":
            name = element.get("refid", "")
            name = name if name in self._fragments else f"{holder.rpartition('.')[0]}.{name}"
            return self._text(self._fragments[name], name) if name in self._fragments else HOLE
        inner = (element.text or "") + "".join(self._text(child, holder) + (child.tail or "") for child in element)
        start = element.tag if element.tag in ("where", "set") else element.get("prefix") or element.get("open")
        if not start:
            return f" {inner} "
        return f" {start} {inner.strip().rstrip(',')} {element.get('suffix') or element.get('close') or ''} "
