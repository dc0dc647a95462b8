"""Spells an address as far as the code gives it, with a named blank for each setting and parameter.

`Term.text` puts a setting's default in its place. An address must keep the name, since a deployment sets another value.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from msgspec.structs import replace

from codewitness.frameworks.classes import decorator
from codewitness.frameworks.outside.provenance import calls_behind, named_part
from codewitness.frameworks.terms import Term, binding_scope, text_of
from codewitness.graph.facts import NAMING_OPS, Binding, Op, ScopeKind
from codewitness.graph.links.directory import squashed, words
from codewitness.graph.ports import Blank, Text, concatenated, with_placeholders
from codewitness.graph.url_patterns import HOLE
from codewitness.resolve.model import File, Scope, Symbol, scopes_around
from codewitness.resolve.values import Functions, class_of

SETTINGS = "settings"
"""Owns what code puts among its settings in one place, to read it in another."""

_MAX_PIECES = 96
_MAX_CHOICES = 4
_FIELD = re.compile(r"%(?:\((\w+)\))?[-+0-9.]*[sdvqr]|\{(\w*)(?:[:!][^{}]*)?\}")
_FORMATTERS = frozenset({"Sprintf", "sprintf", "format", "Format", "formatted"})
_SETTINGS = re.compile(r"env|config|setting|propert|viper|Get\w*Section", re.IGNORECASE)
_OPTIONS = re.compile(r"(\w+?)(Options|Config|Configuration|Settings)")
_SETTING_NAME = re.compile(r"[A-Za-z_][\w.:-]*")
_ADDRESS_WORDS = frozenset("url uri host addr address endpoint topic queue exchange subject".split())  # noqa: SIM905
_SAME_TEXT = frozenset(
    """
    toString ToString String toUriString toUri build buildAndExpand expand encode trim Trim strip rstrip lstrip
    TrimEnd TrimStart trimEnd replace removesuffix queryParam queryParams as_str to_string to_owned clone unwrap
    expect into parse freeze toURL
    """.split()  # noqa: SIM905
)
_WRAPPERS = frozenset(
    """
    str String string URI Uri URL create fromHttpUrl fromUriString fromPath fromUri parse Parse TrimRight TrimSuffix
    rtrim encodeURI Request byte
    """.split()  # noqa: SIM905
)
_APPENDERS = frozenset({"path", "pathSegment", "JoinPath", "resolve", "concat"})
_JOINERS = re.compile(r"^(url_?)?join(_?(path|ur[li]))?$|^combine|^(build|make)_?ur[li]$", re.IGNORECASE)
_DISCOVERY = frozenset({"getInstances", "choose", "getNextServerFromEureka"})
_FALLBACKS = frozenset({"unwrap_or", "unwrap_or_else", "orElse", "getOrElse"})


def spelled(term: Term | None) -> Text:
    return _Speller(term.file).spell(term) if term is not None and term.at else ()


def literal(text: Text) -> str:
    """With a HOLE for each blank."""
    return "".join(piece if isinstance(piece, str) else HOLE for piece in text)


def with_settings(text: Text) -> Text:
    """Spring reads `${name:default}` in an annotation as a setting."""
    return concatenated(*(with_placeholders(piece) if isinstance(piece, str) else (piece,) for piece in text))


def is_absolute(url: Text) -> bool:
    """A setting that starts a URL is taken to hold its host."""
    first = url[0] if url else ""
    if isinstance(first, str):
        return "://" in first
    return first.is_setting or any(map(is_absolute, first.choices))


def under(base: Text, url: Text) -> Text:
    """A URL that may be relative to a base."""
    if not base or not url or is_absolute(url):
        return url or base
    first, last = url[0], base[-1]
    start = (*base[:-1], last.rstrip("/")) if isinstance(last, str) else base
    return concatenated(start, "/", (first.lstrip("/"), *url[1:]) if isinstance(first, str) else url)


def filled(text: Text, owner: str, arguments: Mapping[str, Text]) -> Text:
    """With these arguments in place of the parameters of a function or class."""
    pieces: list[Text] = []
    for piece in text:
        if isinstance(piece, str):
            pieces.append((piece,))
        elif piece.owner == owner and squashed(piece.name) in arguments:
            pieces.append(arguments[squashed(piece.name)])
        else:
            choices = tuple(filled(each, owner, arguments) for each in piece.choices)
            pieces.append((replace(piece, default=filled(piece.default, owner, arguments), choices=choices),))
    return concatenated(*pieces)


def arguments_of(call: Term, function: Symbol) -> dict[str, Term]:
    """By the squashed names of the parameters."""
    callee = call.part(0).value
    callee = callee if isinstance(callee, Functions) else Functions((function,), getattr(callee, "instance", callee))
    pairs = call.file.policy.pair_arguments(function, callee, call.file, call.expr)
    return {squashed(parameter.name): Term(call.file, index) for parameter, index in pairs}


def owner_of(function: Symbol) -> str:
    """What a constructor is given is kept by its class."""
    if function.definition.kind == "constructor" and function.owner is not None:
        return function.owner.id
    return function.id


class _Speller:
    """It has a budget, since constants made of constants can double at each step."""

    def __init__(self, home: File | None) -> None:
        self._home = home
        self._pieces = 0

    def spell(self, term: Term) -> Text:
        self._pieces += 1
        if self._pieces > _MAX_PIECES or not term.at:
            return (Blank(),)
        name, named = "", term
        for step in term.trail():
            if (setting := self._setting(step)) is not None:
                return setting
            if key := _bound_key(step):
                return (Blank(key, self._built(step), is_setting=True),)
            if values := self._reassigned(step):
                return self._either(values)
            if step.op in NAMING_OPS:
                name, named = step.expr.text, step
        found = self._built(step)
        if found != (Blank(),):
            return self._overridable(named, found)
        if HOLE not in (known := term.text()):
            return self._overridable(named, (known,))
        if _is_address(name):
            return (Blank(name, is_setting=True, owner=SETTINGS),)
        return (Blank(name or step.method),)

    def _reassigned(self, name: Term) -> list[Term]:
        """What a local of Go or Java may hold by now. An update would not see a change to these in another file."""
        file = name.file
        if file is not self._home or name.op != Op.NAME or name.symbol is not None:
            return []
        holder, found = file.caller_id(name.at), []
        for target, value in file.facts.assignments:
            if value < name.at and file.exprs[target].text == name.expr.text and file.caller_id(target) == holder:
                found.append(name.beside(value))
        if not found or found[-1].expr.scope == name.expr.scope:
            return found[-1:]
        first = [name.beside(each.value) for each in _bindings(name)[1] if each.value]
        return first + found

    @staticmethod
    def _overridable(named: Term, text: Text) -> Text:
        """A field of a class of settings has its value only by default."""
        symbol = named.symbol if named.op in NAMING_OPS else None
        if symbol is not None and symbol.owner is not None and re.search("Settings|Properties", symbol.owner.name):
            return (Blank(symbol.name, text, is_setting=True),)
        return text

    def _built(self, term: Term) -> Text:
        expr, parts = term.expr, term.parts
        match expr.op, expr.text:
            case Op.STRING, text:
                return concatenated([text])
            case (Op.TEMPLATE, _) | (Op.BINARY, "+"):
                return concatenated(*map(self.spell, parts))
            case Op.BINARY, "%":
                return self._formatted(parts[0], parts[1].items(), parts[1])
            case Op.SPECIAL, "format!":
                return self._formatted(term.part(0), parts[1:], term)
            case (Op.EITHER, _) | (Op.SPECIAL, "common"):
                return self._either(parts)
            case Op.PARAMETER, _:
                return self._parameter(term.defined, expr.parts[1])
            case (Op.NAME, _) | (Op.ATTRIBUTE, _):
                return self._variable(term)
        return self._called(term) if term.is_call else (Blank(),)

    def _either(self, alternatives: list[Term]) -> Text:
        """A setting with its fallback. Or else each is a choice, unless they differ only in a query."""
        texts = [text for text in dict.fromkeys(map(self.spell, alternatives)) if text]
        for place, text in enumerate(texts):
            if len(text) == 1 and isinstance(blank := text[0], Blank) and (blank.is_setting or blank.owner):
                others = texts[place + 1 :] + texts[:place]
                fallback = blank.default or next(iter(others), ())
                return (Blank(blank.name, fallback, blank.is_setting, blank.owner),)
        if len({literal(text).partition("?")[0].rstrip(HOLE) for text in texts}) == 1:
            return texts[0]
        if len(texts) > _MAX_CHOICES or not all("/" in literal(text) or HOLE not in literal(text) for text in texts):
            return (Blank(),)
        return (Blank(choices=tuple(texts)),) if texts else ()

    def _parameter(self, function: Symbol, place: int) -> Text:
        parameter = function.definition.parameters[place]
        default = self.spell(Term(function.file, parameter.default)) if parameter.default else ()
        return (Blank(parameter.name, default if literal(default) != HOLE else (), owner=owner_of(function)),)

    def _variable(self, term: Term) -> Text:
        """A variable or field whose trail ends in no single value."""
        scope, bindings = _bindings(term)
        if scope is None:
            given = named_part(term.part(0), term.expr.text) if term.op == Op.ATTRIBUTE else None
            return self.spell(given) if given else (Blank(),)
        if values := [Term(scope.file, each.value) for each in bindings if each.value]:
            return self._either(values)
        symbol = term.symbol
        if symbol is None:
            return (Blank(),)
        if symbol.owner is None:
            return (Blank(symbol.name, is_setting=_is_address(symbol.name), owner=symbol.id),)
        if tagged := _from_struct_tag(symbol):
            return tagged
        for member in symbol.owner.file.policy.declared_in(symbol.scope):
            names = [squashed(each.name) for each in member.definition.parameters]
            if member.definition.kind == "constructor" and squashed(symbol.name) in names:
                return self._parameter(member, names.index(squashed(symbol.name)))
        return (Blank(symbol.name, is_setting=_is_address(symbol.name), owner=symbol.owner.id),)

    def _setting(self, term: Term) -> Text | None:
        if term.op in NAMING_OPS and (symbol := term.symbol) and (injected := decorator(symbol, "Value")):
            return with_placeholders(injected.part(1).text()) if injected.is_call else None
        if term.op == Op.ATTRIBUTE and term.part(0).expr.text == "env":
            return (Blank(term.expr.text, is_setting=True),)
        if term.op != Op.SUBSCRIPT and not term.is_call:
            return None
        key = term.part(1)
        if key.op != Op.STRING or not _SETTING_NAME.fullmatch(key.expr.text):
            return None
        reader = " ".join(term.file.dotted(term.expr.parts[0]).split(".")[-2:])
        if not _SETTINGS.search(reader):
            return None
        fallback = term.argument(1, "default") if term.is_call else None
        default = self.spell(fallback) if fallback else ()
        sections = [each.part(1).expr.text for each in calls_behind(term.part(0)) if each.method.endswith("Section")]
        name = ":".join([*reversed(sections), key.expr.text])
        return (Blank(name, default, is_setting=True, owner="" if "env" in reader.lower() else SETTINGS),)

    def _called(self, call: Term) -> Text:
        given, receiver = call.arguments, call.receiver
        if call.method in _FORMATTERS:
            is_method = not given or receiver.origin().op in (Op.STRING, Op.TEMPLATE, Op.BINARY)
            template, *values = [receiver, *given] if is_method else given
            return self._formatted(template, values, call)
        if (function := call.part(0).function()) and (text := self._inlined(call, function)):
            return text
        if discovered := next((each for each in calls_behind(call) if each.method in _DISCOVERY), None):
            return concatenated(["http://"], self.spell(discovered.part(1)))
        return self._by_name(call)

    def _by_name(self, call: Term) -> Text:
        name, given, receiver = call.method, call.arguments, call.receiver
        is_of_strings = receiver.expr.text.lower() in ("string", "strings")
        if len(given) > 1 and not is_of_strings and (_JOINERS.search(name) or name in ("URL", "Uri")):
            return self._joined(given[1::-1] if name == "URL" else given)
        if given and (name in _WRAPPERS or (call.op == Op.NEW and not name)):
            return self.spell(given[0])
        return self._derived(name, receiver, given) if receiver.at else (Blank(),)

    def _derived(self, name: str, receiver: Term, given: list[Term]) -> Text:
        if name in _SAME_TEXT:
            return self.spell(receiver)
        if name == "join" and len(given) == 1 and "/" in (given[0].expr.text, receiver.expr.text):
            return self._joined((receiver if given[0].op == Op.STRING else given[0]).items())
        if name in _FALLBACKS and given:
            fallbacks = _results(given[0].defined) if given[0].op == Op.DEFINITION else given[:1]
            return self._either([receiver, *fallbacks])
        if name in _APPENDERS and given:
            # A builder that a lambda is handed holds the client's base.
            return self._joined(given if receiver.origin().op == Op.PARAMETER else [receiver, *given])
        return (Blank(),)

    def _inlined(self, call: Term, function: Symbol) -> Text:
        text = self._returned(function) if call.op == Op.CALL else ()
        if not is_absolute(text) and not literal(text).strip(HOLE + "/") and (len(call.arguments) > 1 or not text):
            return ()
        arguments = {name: self.spell(each) for name, each in arguments_of(call, function).items()}
        return filled(text, function.id, arguments)

    def _returned(self, function: Symbol) -> Text:
        """A function of another file is spelled once, and counts against the budget at every use."""
        if function.file is self._home:
            return self._either(_results(function))

        def spell_afresh() -> tuple[Text, int]:
            speller = _Speller(None)
            return speller._either(_results(function)), speller._pieces

        policy = function.file.policy
        unknown: Text = (Blank(),)
        text, pieces = policy.once(policy.conclusions, (_Speller, function), spell_afresh, (unknown, 0))
        self._pieces += pieces
        return text

    def _joined(self, parts: list[Term]) -> Text:
        text: Text = ()
        for part in parts:
            text = under(text, self.spell(part))
        return text

    def _formatted(self, template: Term, values: list[Term], named: Term) -> Text:
        pieces: list[Text] = []
        remaining = iter(values)
        for piece in self.spell(template):
            if isinstance(piece, Blank):
                pieces.append((piece,))
                continue
            done = 0
            for field in _FIELD.finditer(piece):
                key = field[1] or field[2]
                if key and key.isdecimal():
                    value = values[int(key)] if int(key) < len(values) else None
                else:
                    value = named_part(named, key) if key else next(remaining, None)
                pieces += [(piece[done : field.start()],), self.spell(value) if value else (Blank(key or ""),)]
                done = field.end()
            pieces.append((piece[done:],))
        return concatenated(*pieces)


def _results(function: Symbol) -> list[Term]:
    return [Term(function.file, each) for each in function.file.policy.result_expressions(function)]


def _bound_key(member: Term) -> str:
    """The setting behind a member of an object that Spring or .NET fills in, as `shop.stock.url`. Otherwise empty."""
    if member.file.language not in ("java", "kotlin", "csharp"):
        return ""
    if member.op == Op.ATTRIBUTE:
        whole, name = member.part(0), member.expr.text
    elif member.op == Op.CALL and not member.arguments and member.method not in _SAME_TEXT:
        whole, name = member.receiver, member.method.removeprefix("get")
    else:
        return ""
    made = class_of(whole.value) if whole.at else None
    if made is not None and (marker := decorator(made, "ConfigurationProperties")) and marker.is_call:
        return f"{text_of(marker.argument(0, 'prefix', 'value'))}.{name}"
    # A class of options is most often bound to the section of its own name.
    if made is not None and member.file.language == "csharp" and (section := _OPTIONS.fullmatch(made.name)):
        return f"{section[1]}:{name}"
    outer = _bound_key(whole) if whole.at else ""
    return outer and f"{outer}.{name}"


def _from_struct_tag(field: Symbol) -> Text:
    """As in `env:"STOCK_URL" envDefault:"http://stock"`."""
    tag = "".join(field.file.exprs[each].text for each in field.definition.decorators)
    named = re.search(r'\b(?:env|envconfig|mapstructure):"(\w+)', tag)
    default = re.search(r'[dD]efault:"([^"]+)"', tag)
    return (Blank(named[1], (default[1],) if default else (), is_setting=True),) if named else ()


def _is_address(name: str) -> bool:
    """Whether it may be a setting's name, as a field `ordersUrl` that a library fills in is."""
    said = words(name)
    return len(said) > 1 and said[-1] in _ADDRESS_WORDS


def _bindings(term: Term) -> tuple[Scope | None, list[Binding]]:
    if (symbol := term.symbol) is not None and symbol.label == "Variable":
        return symbol.scope, symbol.scope.names.get(symbol.name, [])
    for scope in scopes_around(binding_scope(term)):
        if scope.kind != ScopeKind.CLASS and (bindings := scope.names.get(term.expr.text)):
            return scope, [each for each in bindings if each.position <= term.at and not each.narrows]
    return None, []
