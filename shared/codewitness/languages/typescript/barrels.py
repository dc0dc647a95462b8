"""Which lines of a barrel, a module of many `export *` lines, could supply a name."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from codewitness.graph.facts import Expr, Op
from codewitness.languages.typescript.statements import WHOLE_MODULE
from codewitness.resolve.model import File

MIN_STARS = 8
"""With fewer lines than this, asking each module in turn is quicker."""


class Barrel:
    def __init__(
        self, file: File, exports: Callable[[File], Mapping[str, str]], find: Callable[[File, Expr], File | None]
    ) -> None:
        self._exports, self._find = exports, find
        self._by_name: dict[str, list[int]] = {}
        self._open: list[int] = []
        for index in file.scope.wildcards:
            names = self._names_behind(file, index)
            if names is None:
                self._open.append(index)
            for name in names or ():
                self._by_name.setdefault(name, []).append(index)

    def offering(self, name: str) -> list[int]:
        """Indices into the file's imports, in the order of the lines."""
        return sorted([*self._by_name.get(name, ()), *self._open])

    def _names_behind(self, barrel: File, star: int) -> set[str] | None:
        """None if they cannot be listed: a CommonJS module may export any value, with all its members."""
        names: set[str] = set()
        seen: set[File] = set()
        pending = [(barrel, star)]
        while pending:
            file, index = pending.pop()
            module = file.exprs[file.facts.imports[index].target]
            if module.op != Op.IMPORT:
                return None
            source = self._find(file, module)
            if source is None:
                # An outside module that is some file's only `export *` is taken to have every name.
                if file is not barrel:
                    return None
            elif source not in seen:
                seen.add(source)
                names.update(self._exports(source))
                pending += [(source, each) for each in source.scope.wildcards]
        return None if WHOLE_MODULE in names else names
