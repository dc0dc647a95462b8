"""Follows an address from the code that gives it to the function or class that sends to it.

A file cannot look into the body of a function in another, so each side is a finding and the join brings them together.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from codewitness.frameworks.outside.spelling import SETTINGS, arguments_of, filled, literal, owner_of, spelled
from codewitness.frameworks.terms import SCRIPTS, Term, calls_in, once_per_symbol
from codewitness.graph.facts import Op
from codewitness.graph.links.directory import squashed
from codewitness.graph.ports import Blank, Place, Text, concatenated, with_placeholders
from codewitness.resolve.model import File, Symbol

_ADDRESS = re.compile(
    r"(url|uri|endpoint|host|hostname|addr|address|topics?|queue|subject|channel|exchange|(routing|binding)key|stream)(name)?$"
    r"|^(api|url|base)?(path|route|resource|base|pattern|event|eventname|method|verb)$"
)
_SETTINGS_FILE = re.compile("settings|config", re.IGNORECASE)
_INJECTED = re.compile(r'@Value\(\s*"([^"]*)"\s*\)\s*(?:final |private |val )*(?:\w+ )?(\w+)')
_MAX_DEPTH = 6
_MAX_VALUES = 8
"""A class that is made with more addresses than this is taken to have none."""

Texts = tuple[Text, ...]


class Passed(Struct, array_like=True, frozen=True, tag=True):
    place: Place
    """It has no line where a framework does the passing."""
    owner: str
    """The id of the function or class that is given them, or a name for a client that is set up elsewhere."""
    arguments: dict[str, Text]
    is_test: bool = False


@lru_cache(maxsize=1 << 14)
def _is_address(parameter: str) -> bool:
    return bool(_ADDRESS.search(squashed(parameter)))


@once_per_symbol
def _takes_an_address(function: Symbol) -> bool:
    return any(_is_address(each.name) for each in function.definition.parameters)


def place_of(term: Term) -> Place:
    return Place(term.caller_id, term.file.path, term.expr.line)


def find(file: File) -> Iterator[Passed]:
    is_test = file.policy.is_test_file(file)
    for index, site in file.sites.items():
        if len(site.functions) == 1 and _takes_an_address(site.functions[0]):
            call = Term(file, index)
            owner, given = owner_of(site.functions[0]), arguments_of(call, site.functions[0])
        elif site.classes and not site.functions:
            call = Term(file, index)
            owner, named = site.classes[0].id, (each for each in call.parts if each.op == Op.KEYWORD)
            given = {squashed(each.expr.text): each.part(0) for each in named if _is_address(each.expr.text)}
        else:
            continue
        arguments = {name: spelled(each) for name, each in given.items() if _is_address(name)}
        if arguments and owner:
            yield Passed(place_of(call), owner, _method_among(call) | arguments, is_test)
    yield from _through_interfaces(file)
    for target, owner, name, value in _assigned(file):
        yield Passed(place_of(target), owner, {squashed(name): value}, is_test)


def _assigned(file: File) -> Iterator[tuple[Term, str, str, Text]]:
    """Each address that is put in a field, a variable or the settings: where, in whose, by which name, and what."""
    for target, value in assignments(file):
        name = (target.part(1) if target.op == Op.SUBSCRIPT else target).expr.text
        if _is_address(name) and (owner := _owner(target)):
            yield target, owner, name, spelled(value)
    if file.language == "go":
        yield from _read_into(file)
    if file.language in ("java", "kotlin"):
        yield from _injected(file)
    if _SETTINGS_FILE.search(file.path):
        for binding in file.facts.bindings:
            if binding.value and binding.name.isupper() and _is_address(binding.name):
                yield Term(file, binding.value), SETTINGS, binding.name, spelled(Term(file, binding.value))


def _read_into(file: File) -> Iterator[tuple[Term, str, str, Text]]:
    """As in `mapEnv(&config.StockURL, "STOCK_URL")`."""
    for call in calls_in(file, [name for name in file.facts.calls_by_name if "Env" in name]):
        target, key = call.part(1), call.part(2)
        if key.op == Op.STRING and _is_address(target.expr.text) and (owner := _owner(target)):
            yield target, owner, target.expr.text, (Blank(key.expr.text, is_setting=True),)


def _injected(file: File) -> Iterator[tuple[Term, str, str, Text]]:
    """Spring's `@Value("${stock.url}") String url`. Only a function's signature keeps the annotations of parameters."""
    for function in file.symbols:
        for written, name in _INJECTED.findall(function.definition.signature):
            yield Term(file, 0), owner_of(function), name, with_placeholders(written)


def assignments(file: File) -> Iterator[tuple[Term, Term]]:
    pairs = file.facts.assignments
    if file.language == "csharp":
        pairs = [(each.parts[0], each.parts[1]) for each in file.exprs if each.op == Op.SPECIAL and each.text == "="]
    return ((Term(file, target), Term(file, value)) for target, value in pairs if target and value)


def _owner(target: Term) -> str:
    if target.op == Op.SUBSCRIPT:
        return SETTINGS if _SETTINGS_FILE.search(target.dotted) else ""
    symbol = target.symbol
    if symbol is None or symbol.label != "Variable":
        return ""
    return symbol.owner.id if symbol.owner else symbol.id


def _method_among(call: Term) -> dict[str, Text]:
    """A wrapper of `fetch` hands its options on."""
    if call.file.language not in SCRIPTS:
        return {}
    given = next(filter(None, (each.entry("method") for each in call.arguments)), None)
    return {"method": spelled(given) or ("GET",)}


def _through_interfaces(file: File) -> Iterator[Passed]:
    """What an interface's method is given, its implementation is given."""
    for method in file.symbols:
        if method.owner and method.is_node and _takes_an_address(method):
            for declared in file.policy.overridden(method):
                place = Place(declared.id, file.path, method.definition.start_line)
                yield Passed(place, method.id, dict(_handed_on(declared, method)))


def _handed_on(declared: Symbol, method: Symbol) -> Iterator[tuple[str, Text]]:
    for outer, inner in zip(declared.definition.parameters, method.definition.parameters, strict=False):
        if _is_address(inner.name):
            yield squashed(inner.name), (Blank(outer.name, owner=declared.id),)


class Passing:
    def __init__(self, findings: Iterable[Passed], service_of: Callable[[str], object]) -> None:
        self._service_of = service_of
        self._passed: dict[str, list[Passed]] = defaultdict(list)
        for each in findings:
            self._passed[each.owner].append(each)

    def expand(self, place: Place, texts: Texts, is_test: bool, depth: int = 0) -> Iterator[tuple[Place, Texts, bool]]:
        """Each sender with its texts. Whoever tells a wrapper where to send is the sender, and the wrapper is not."""
        if depth >= _MAX_DEPTH:
            yield place, tuple(map(_unowned, texts)), is_test
            return
        if branches := _branches(texts):
            yield from (found for each in branches for found in self.expand(place, each, is_test, depth + 1))
            return
        for blank in (blank for text in texts for blank in _parameters(text)):
            senders = self._senders(place, is_test, blank, texts[0])
            for sender, in_test, call in senders:
                given = tuple(filled(text, blank.owner, call.arguments) for text in texts)
                yield from self.expand(sender, given, in_test, depth + 1)
            # What tests hand to a function says nothing of where it sends when it is deployed.
            if any(is_test or not in_test for _, in_test, _ in senders):
                return
        yield place, tuple(map(_unowned, texts)), is_test

    def _senders(self, place: Place, is_test: bool, blank: Blank, text: Text) -> list[tuple[Place, bool, Passed]]:
        calls = self._calls_that_fill(place, blank)
        is_whole = not _is_only_base(blank, text)
        if blank.owner.startswith("Function:") and is_whole and all(each.place.line for each in calls):
            return [(each.place, each.is_test, each) for each in calls]
        setups = self._setups(place, blank, calls)
        if blank.owner.startswith("Class:") and is_whole and blank in text and len(setups) > 1:
            return [(each.place, is_test, each) for each in setups]
        return [(place, is_test, each) for each in setups]

    def _calls_that_fill(self, place: Place, blank: Blank) -> list[Passed]:
        calls = [each for each in self._passed.get(blank.owner, ()) if squashed(blank.name) in each.arguments]
        if blank.owner != place.holder and blank.owner.startswith("Function:"):
            # An object may be set up in several steps, and those of one file belong together.
            return [each for each in calls if each.place.path == place.path and not each.is_test] or calls
        return calls

    def _setups(self, place: Place, blank: Blank, calls: list[Passed]) -> list[Passed]:
        """The distinct ways in which a client is given its address."""
        name = squashed(blank.name)
        is_node = blank.owner.startswith(("Function:", "Class:", "Variable:"))
        service = self._service_of(place.path)
        own = [each for each in calls if self._is_given_by(service, each, name)]
        # Each service sets up a shared class in its own way.
        is_shared = is_node and self._service_of(blank.owner.split(":")[1]) != service
        if not is_node or (is_shared and own):
            calls = own
        distinct = {each.arguments[name]: each for each in calls if not each.is_test}
        useful = [each for text, each in distinct.items() if _says_more(text, blank)]
        # A client that is known only by a name could be any of several.
        return useful if len(distinct) <= (_MAX_VALUES if is_node or blank.owner == SETTINGS else 1) else []

    def _is_given_by(self, service: object, call: Passed, name: str) -> bool:
        """In its own code, or through a setter of the class that it calls."""
        setters = (each for blank in _parameters(call.arguments[name]) for each in self._passed.get(blank.owner, ()))
        return any(self._service_of(each.place.path) == service for each in (call, *setters))


def _branches(texts: Texts) -> list[Texts]:
    """The texts once for each choice of their first blank that has any."""
    for at, text in enumerate(texts):
        for place, piece in enumerate(text):
            if isinstance(piece, Blank) and piece.choices:
                chosen = (concatenated(text[:place], choice, text[place + 1 :]) for choice in piece.choices)
                return [(*texts[:at], each, *texts[at + 1 :]) for each in chosen]
    return []


def _says_more(given: Text, parameter: Blank) -> bool:
    """Whether a value is more than a nameless blank or the same parameter again, as in `this.url = url`."""
    own = parameter.owner, squashed(parameter.name)
    return given != (Blank(),) and all((each.owner, squashed(each.name)) != own for each in _parameters(given))


def _parameters(text: Text) -> Iterator[Blank]:
    for piece in text:
        if isinstance(piece, Blank):
            if piece.owner:
                yield piece
            yield from _parameters(piece.default)


def _is_only_base(blank: Blank, text: Text) -> bool:
    """Whether the function spells out a path of its own after the parameter."""
    if blank not in text:
        return False
    return bool(re.search(r"/[A-Za-z]", literal(text[text.index(blank) :])))


def _unowned(text: Text) -> Text:
    return concatenated(
        each if isinstance(each, str) else Blank(each.name, _unowned(each.default), each.is_setting) for each in text
    )
