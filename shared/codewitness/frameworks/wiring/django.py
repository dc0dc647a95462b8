"""Django: what managers and querysets give, signals, and reads of the settings."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from codewitness.frameworks.django_settings import Settings
from codewitness.frameworks.terms import (
    Term,
    calls_in,
    decorators_of,
    django_setting,
    lineage,
    once_per_symbol,
    short,
    terms_in,
)
from codewitness.frameworks.wiring import inherited
from codewitness.frameworks.wiring.events import Consumes, Event, Publishes
from codewitness.graph.facts import Op, Role
from codewitness.graph.gaps import Gap
from codewitness.resolve.builder import GraphBuilder
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import Functions, Instance, Namespace, Site, Type, TypeVariable, class_of, concrete

_GIVE_ROWS = frozenset(
    """all filter exclude order_by reverse distinct annotate alias select_related prefetch_related select_for_update
    only defer using none union intersection difference extra iterator get_queryset""".split()  # noqa: SIM905
)
_GIVE_ROW = frozenset({"get", "first", "last", "latest", "earliest", "create"})
_GIVE_PAIR = frozenset({"get_or_create", "update_or_create"})
_FOREIGN_KEYS = frozenset({"ForeignKey", "OneToOneField"})
_FOREIGN_KEY_CLASSES = frozenset(f"django.{name}" for name in _FOREIGN_KEYS)
_SAVING = ("pre_save", "post_save")
_SIGNALS_OF = dict.fromkeys(("save", "create", *_GIVE_PAIR), _SAVING) | {"delete": ("pre_delete", "post_delete")}
_SENDERS = frozenset({"send", "send_robust", "asend", "asend_robust"})
_NEVER_QUERIED = (TypeVariable, Namespace, Type)
"""The values of `self`, a module and a class, which most calls are made on."""
_MAX_DEPTH = 16


class ReadsSetting(Struct, array_like=True, tag=True, frozen=True):
    holder: str
    path: str
    line: int
    name: str


class _Rows(NamedTuple):
    """A manager or a queryset."""

    model: Symbol
    classes: tuple[Symbol, ...] = ()
    """The project's own manager and queryset classes, whose methods it has."""


@once_per_symbol
def _is_model(of: Symbol) -> bool:
    ancestors = (each.of for each in of.file.policy.ancestors(Instance(of)))
    names = (each if isinstance(each, str) else each.file.policy.qualified_name(each) for each in ancestors)
    return any(name.startswith("django.") and ".models." in name for name in names)


def _declared(model: Symbol, name: str) -> Term | None:
    """What a model's class, or one of its bases, assigns to a name."""
    for body in _bodies(model):
        if name in body.names:
            return Term(body.file, body.names[name][0].value).origin()
    return None


@once_per_symbol
def _bodies(model: Symbol) -> list[Scope]:
    return [body for ancestor in lineage(model) if (body := ancestor.body)]


def _manager(model: Symbol, name: str) -> _Rows | None:
    """From `Manager()`, `QuerySet.as_manager()` or `Manager.from_queryset(QuerySet)()`."""
    made = _declared(model, name)
    if made is None:
        return _Rows(model) if name in ("objects", "_default_manager") else None
    callee = made.part(0).origin()
    named = [callee.receiver, callee.part(1)] if callee.method == "from_queryset" else [made.receiver, callee]
    classes = tuple(filter(None, (class_of(each.value) for each in named)))
    is_manager = made.is_call and ("manager" in made.dotted.lower() or callee.method == "from_queryset")
    return _Rows(model, classes) if is_manager else None


def _related(model: Symbol, field: Term) -> Symbol | None:
    target = field.argument(0, "to")
    if target is None or target.op != Op.STRING:
        return class_of(target.value) if target else None
    found = field.file.policy.lookup(field.file.scope, target.text(), Role.VALUE, len(field.file.exprs))
    return model if target.text() == "self" else class_of(found.value) if found else None


def _source(term: Term) -> Term:
    """What a variable was set to. A model's field stands for its related row, and not for its declaration."""
    for step in term.trail():
        if step.op == Op.ATTRIBUTE and (field := step.symbol) and field.owner:
            break
    return step


def _rows(term: Term, depth: int = 0) -> _Rows | None:
    found, expr = term, term.expr
    if expr.op == Op.NAME and not isinstance(term.value, _NEVER_QUERIED):
        found = _source(term)
        expr = found.expr
    if depth > _MAX_DEPTH:
        return None
    if expr.op == Op.ATTRIBUTE:
        return _manager_on(found.part(0), expr.text, depth)
    rows = _rows(found.receiver, depth + 1) if expr.op == Op.CALL else None
    if rows is None or found.method in _GIVE_ROWS:
        return rows
    # A queryset's own methods are written to be chained, unless they declare some other result.
    method = _method(rows.classes, found.method)
    results = method.file.policy.result_expressions(method) if method else ()
    return rows if method and any(Term(method.file, each).method in _GIVE_ROWS for each in results) else None


def _manager_on(owner: Term, name: str, depth: int) -> _Rows | None:
    """A model's own manager, or that of an instance's many-to-many field."""
    if isinstance(owner.value, Type):
        model = class_of(owner.value)
        return _manager(model, name) if model and _is_model(model) else None
    model = _row(owner, depth + 1)
    field = _declared(model, name) if model else None
    related = _related(model, field) if model and field and field.method == "ManyToManyField" else None
    return _manager(related, "objects") if related else None


def _row(term: Term, depth: int = 0) -> Symbol | None:
    """The model of which an expression is an instance."""
    value = term.value
    if isinstance(instance := concrete(value), Instance) and isinstance(instance.of, Symbol):
        return instance.of if _is_model(instance.of) else None
    if depth > _MAX_DEPTH or isinstance(value, Namespace):
        return None
    found = _source(term) if term.op == Op.NAME else term
    expr, method = found.expr, found.method
    if method == "get_object_or_404":
        rows = _rows(found.part(1), depth + 1)
        return rows.model if rows else class_of(found.part(1).value)
    if expr.op == Op.ATTRIBUTE:
        model = _row(found.part(0), depth + 1)
        field = _declared(model, expr.text) if model else None
        return _related(model, field) if model and field and field.method in _FOREIGN_KEYS else None
    if expr.op == Op.ITEM and expr.text == "0" and found.part(0).method in _GIVE_PAIR:
        rows = _rows(found.part(0).receiver, depth + 1)
    elif expr.op == Op.ELEMENT:
        rows = _rows(found.part(0), depth + 1)
    else:
        rows = _rows(found.receiver, depth + 1) if method in _GIVE_ROW else None
    return rows.model if rows else None


def _method(classes: tuple[Symbol, ...], name: str) -> Symbol | None:
    members = (each.file.policy.class_member(each, name, Role.CALLEE) for each in classes)
    return next((each.value.symbols[0] for each in members if each and isinstance(each.value, Functions)), None)


def _link_call(graph: GraphBuilder, call: Term, receiver: Term) -> Iterator[Publishes]:
    """Binds what the resolver could not, since it does not know what a query gives."""
    rows = _rows(receiver)
    model = rows.model if rows else _row(receiver)
    if model is None:
        _admit_unknown_row(graph, receiver, call.part(0))
        return
    if not call.site.functions:
        if (method := _method(rows.classes if rows else (model,), call.method)) is not None:
            graph.bind(call.file, call.at, Site((method,), inferred=True))
        elif rows is None:
            inherited.link_call(graph, call, model)
    for signal in _SIGNALS_OF.get(call.method, ()):
        yield Publishes.at(call, _model_event(signal, model), _model_event(signal, None), is_implied=True)


def _link_fields(graph: GraphBuilder, file: File) -> None:
    for at in file.facts.by_op[Op.ATTRIBUTE]:
        expr = file.exprs[at]
        if expr.role != Role.CALLEE and (term := Term(file, at)).symbol is None:
            owner = Term(file, expr.parts[0])
            model = _row(owner)
            found = file.policy.class_member(model, expr.text, Role.VALUE) if model else None
            if found and found.symbol and found.symbol.is_node:
                graph.edge("REFERENCES", file.caller_id(at), found.symbol.id, expr.line)
            elif model is None:
                _admit_unknown_row(graph, owner, term)


def _admit_unknown_row(graph: GraphBuilder, row: Term, member: Term) -> None:
    """The resolver takes a member of a foreign key for Django's own, and so leaves no gap."""
    owner, file = row.value, member.file
    if isinstance(owner, Instance) and isinstance(owner.of, str) and short(owner.of) in _FOREIGN_KEY_CLASSES:
        reason, names = "it is not known which model this key leads to", (member.expr.text,)
        place, hides = (file.path, member.expr.line), ("CALLS", "REFERENCES")
        graph.gap(Gap("runtime_value", *place, reason, hides, names, file.language, member.caller_id))


def _model_event(signal: str, model: Symbol | None) -> Event:
    return Event(f"{signal} {model.name}", f"{signal} of {model.name}") if model else Event(signal, signal)


def _event(signal: Term, sender: Term | None) -> Event | None:
    """Django's own signals are told apart by the model that sends them."""
    if (symbol := signal.symbol) is not None:
        is_signal = "django.Signal" in map(short, signal.origin().callee_names())
        return Event(symbol.id, symbol.name) if is_signal else None
    if not any(each.startswith("django.") and ".signals." in each for each in signal.names()):
        return None
    name = min(signal.names()).rpartition(".")[2]
    model = class_of(sender.value) if sender else None
    if sender is None or model is not None:
        return _model_event(name, model)
    written = (sender.text() if sender.op == Op.STRING else sender.expr.text).rpartition(".")[2]
    return Event(f"{name} {written}", f"{name} of {written}")


def _signals(file: File) -> Iterator[Publishes | Consumes]:
    for function in file.symbols if "receiver" in file.facts.calls_by_name else ():
        for mark in decorators_of(function):
            for signal in mark.part(1).items() if mark.method == "receiver" else ():
                if (event := _event(signal, mark.argument(None, "sender"))) is not None:
                    yield Consumes.by(function, event, mark)
    for call in calls_in(file, {"connect", *_SENDERS}):
        is_connect = call.method == "connect"
        event = _event(call.receiver, call.argument(1 if is_connect else 0, "sender"))
        given = call.argument(0, "receiver")
        if event is not None and not is_connect:
            yield Publishes.at(call, event)
        elif event is not None and given is not None and (listener := given.function()) is not None:
            yield Consumes.by(listener, event, call)


def find(graph: GraphBuilder, file: File) -> Iterator[Publishes | Consumes | ReadsSetting]:
    imported = (each.expr.text for each in terms_in(file, Op.IMPORT, Op.IMPORTED))
    called = (name for site in file.sites.values() for name in site.externals)
    if not any("django" in each or "models" in each or "signals" in each for each in chain(imported, called)):
        return
    for call in calls_in(file):
        if (not call.site.functions or call.method in _SIGNALS_OF) and (receiver := call.receiver).at:
            yield from _link_call(graph, call, receiver)
    _link_fields(graph, file)
    yield from _signals(file)
    for at in file.facts.by_op[Op.ATTRIBUTE]:
        expr = file.exprs[at]
        if expr.text.isupper() and (name := django_setting(Term(file, at))):
            yield ReadsSetting(file.caller_id(at), file.path, expr.line, name)
    for call in calls_in(file, ("getattr", "hasattr")):
        if "django.conf.settings" in call.part(1).names():
            yield ReadsSetting(call.caller_id, file.path, call.expr.line, call.part(2).text())


def join(graph: GraphBuilder, findings: list[object]) -> None:
    settings = Settings(findings)
    for read in findings:
        if isinstance(read, ReadsSetting):
            for setting in settings.named(read.name, read.path):
                graph.edge("REFERENCES", read.holder, setting.id, read.line)
