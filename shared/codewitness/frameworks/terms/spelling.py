"""Works out the string that an expression is."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from codewitness.frameworks.terms.origins import local_bindings
from codewitness.graph.facts import END, Op
from codewitness.graph.url_patterns import HOLE

if TYPE_CHECKING:
    from codewitness.frameworks.terms.term import Term

_MAX_PIECES = 64
_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[-+0-9.]*[sdvqr]|\{[^{}]*\}")
_FORMATTERS = frozenset({"fmt.Sprintf", "java.lang.String.format"})
_READS_SETTING = re.compile(r"env|conf|setting|property", re.IGNORECASE)
_JOINERS = re.compile(r"(node:)?(path(/filepath|\.posix)?|posixpath|os\.path)\.(join|Join|resolve)")
_SAME_TEXT = frozenset({"java.net.URI", "java.net.URI.create", "URL", "str", "String"})
_KEEP_TEXT = frozenset({"to_string", "to_owned", "as_str", "into", "toString", "freeze", "strip", "trim"})
_DJANGO_SETTINGS = "django.conf.settings."


def django_setting(term: Term) -> str:
    """The name in `django.conf.settings.NAME`, or ""."""
    if term.op != Op.ATTRIBUTE or not term.expr.text.isupper():
        return ""
    return term.expr.text if _DJANGO_SETTINGS + term.expr.text in term.names() else ""


def _reads_environment(term: Term) -> bool:
    return bool(_READS_SETTING.search(term.dotted)) or any("process.env." in each for each in term.names())


class Speller:
    """Puts a string together. It has a budget, since constants made of constants can double at each step."""

    def __init__(self, *, names_settings: bool = False) -> None:
        self._pieces = 0
        self._names_settings = names_settings

    def spell(self, term: Term) -> str:
        self._pieces += 1
        if self._pieces > _MAX_PIECES:
            return HOLE
        default = self._unless_configured(term) if self._names_settings else None
        return self._spell_origin(term.origin()) if default is None else default

    def _spell_origin(self, found: Term) -> str:
        expr = found.expr
        if expr.op == Op.STRING:
            return expr.text
        if expr.op == Op.TEMPLATE or (expr.op == Op.BINARY and expr.text == "+"):
            return "".join(map(self.spell, found.parts))
        if expr.op == Op.BINARY and expr.text == "%":
            return self._formatted(found.part(0), found.part(1).items())
        if expr.op == Op.SPECIAL and expr.text == "format!":
            return self._formatted(found.part(0), found.parts[1:])
        if expr.op == Op.EITHER and _reads_environment(found.part(0)):
            return self.spell(found.part(-1))
        if self._names_settings and (setting := django_setting(found)):
            return f"${{{setting}}}"
        return self._called(found) if found.is_call else HOLE

    def _unless_configured(self, term: Term) -> str | None:
        """The default of a variable that branches may replace, if only a run would tell with what."""
        bindings = (
            term.file.scope.names.get(term.expr.text, []) if term.op == Op.NAME and not local_bindings(term) else []
        )
        if len(bindings) < 2 or bindings[0].until != END or any(each.until == END for each in bindings[1:]):
            return None
        first, *others = (term.beside(each.value) for each in bindings)
        return first.text() if first.op == Op.STRING and all(HOLE in self.spell(each) for each in others) else None

    def _called(self, call: Term) -> str:
        names, method, given = call.callee_names(), call.method, call.arguments
        if given and names & _FORMATTERS:
            return self._formatted(given[0], given[1:])
        if method in ("format", "formatted"):
            return self._formatted(call.receiver, given)
        if any(map(_JOINERS.fullmatch, names)):
            return re.sub("/+", "/", "/".join(filter(None, map(self.spell, given))))
        if (default := _default_of_setting(call)) is not None:
            return self.spell(default)
        if len(given) == 1 and names & _SAME_TEXT:
            return self.spell(given[0])
        if method in ("strip", "lstrip", "rstrip") and len(given) == 1:
            return str(getattr(self.spell(call.receiver), method)(self.spell(given[0])))
        if method in _KEEP_TEXT and not given:
            return self.spell(call.receiver)
        return self._only_result(call)

    def _only_result(self, call: Term) -> str:
        """Each function is spelled once, and counts against the budget at every use."""
        function = call.part(0).function() if call.op == Op.CALL else None
        results = function.file.policy.result_expressions(function) if function else ()
        if function is None or len(results) != 1:
            return HOLE

        def spell_afresh() -> tuple[str, int]:
            speller = Speller(names_settings=self._names_settings)
            return speller.spell(call.elsewhere(function.file, results[0]).in_turn(-1)), speller._pieces

        policy, key = function.file.policy, ((Speller, self._names_settings), function)
        text, pieces = policy.once(policy.conclusions, key, spell_afresh, (HOLE, 0))
        self._pieces += pieces
        return text

    def _formatted(self, template: Term, values: list[Term]) -> str:
        remaining = iter(values)

        def fill(field: re.Match[str]) -> str:
            value = next(remaining, None) if len(field[0]) == 2 else None
            return self.spell(value) if value else HOLE

        return _FORMAT_FIELD.sub(fill, self.spell(template))


def _default_of_setting(call: Term) -> Term | None:
    """The second argument of `os.getenv("A", "b")` and its like, or the default of a pydantic field."""
    if call.method == "Field":
        return call.argument(0, "default")
    default = call.argument(1 if len(call.arguments) == 2 else None, "default")
    name = call.argument(0) if default else None
    if default is None or name is None or name.origin().op != Op.STRING or "/" in name.text():
        return None
    is_reader = _READS_SETTING.search(call.dotted) or "os.getenv" in call.callee_names()
    return default if is_reader and not default.entry_names() else None
