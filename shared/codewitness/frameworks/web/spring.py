"""Spring's request mappings."""

from __future__ import annotations

import re

from codewitness.frameworks.terms import HOLE, Term, comes_from
from codewitness.frameworks.web.findings import ANY, VERBS, Finding
from codewitness.frameworks.web.reader import RouteReader, RouterPart
from codewitness.graph.facts import NAMING_OPS, Op
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import Symbol

_ANNOTATIONS = "org.springframework.web.bind.annotation"
_MAPPINGS = {f"{verb.title()}Mapping": verb.upper() for verb in VERBS} | {"RequestMapping": ANY}
_PROPERTY = re.compile(r"\$\{[^{}]*\}")


class SpringReader(RouteReader):
    def read(self) -> list[Finding]:
        if not any(expr.op == Op.IMPORT and expr.text.startswith("org.springframework.") for expr in self.file.exprs):
            return []
        for method in self.file.symbols:
            if method.label == "Function" and method.owner is not None:
                self._read_method(method, method.owner)
        return super().read()

    def _mapping(self, symbol: Symbol) -> Term | None:
        for annotation in (Term(self.file, each) for each in symbol.definition.decorators):
            named = annotation.part(0) if annotation.is_call else annotation
            if named.expr.text in _MAPPINGS and comes_from(named, _ANNOTATIONS):
                return annotation
        return None

    def _read_method(self, method: Symbol, owner: Symbol) -> None:
        mapping = self._mapping(method)
        if mapping is None or any(
            self.file.dotted(each).endswith("FeignClient") for each in owner.definition.decorators
        ):
            return
        outer = self._mapping(owner)
        verb = _MAPPINGS[mapping.method or mapping.expr.text]
        methods = [verb] if verb != ANY else _methods(mapping) or _methods(outer) or [ANY]
        on = self.declare(owner.id)
        for prefix in _paths(outer):
            for path in _paths(mapping):
                self.endpoint(mapping, RouterPart(on.key), methods, joined(prefix, path), method)

    def read_call(self, call: Term) -> None:
        return


def _paths(mapping: Term | None) -> list[str]:
    given = mapping.argument(0, "value", "path") if mapping and mapping.is_call else None
    return [_PROPERTY.sub(HOLE, each.text()) for each in given.items()] or [""] if given else [""]


def _methods(mapping: Term | None) -> list[str]:
    given = mapping.argument(None, "method") if mapping and mapping.is_call else None
    return [each.expr.text for each in given.items() if each.op in NAMING_OPS] if given else []
