"""Chooses the analysis that answers what was asked."""

from __future__ import annotations

from typing import Any

from codewitness.analyses.query.basic import DEFAULT_LIMIT, call_for
from codewitness.analyses.query.form import (
    ANYTHING,
    MEANINGS,
    Condition,
    Form,
    Has,
    Not,
    Order,
    Related,
    from_json,
    parts_of,
    to_json,
)
from codewitness.answer import AnalysisCall
from codewitness.english.contradictions import require_satisfiable
from codewitness.english.lexicon import IS_PUBLIC, IS_UNUSED
from codewitness.english.meanings import Asked, Claim, Noun, Request, description_in
from codewitness.english.naming import Misfit, Naming
from codewitness.english.type_check import Fitting

_MAY_BE_DEAD = ("code", "symbol", "definition", "function", "method", "class", "type")
_USING = ("imports", "uses", "calls")
_SENDING = ("requests", "requested_by")
_USED = ("imported_by", "used_by", "called_by", "required_by")
_PUBLISHED, _CONSUMED = Related("published_by"), Related("consumed_by")
_TOPICS: dict[frozenset[Condition], dict[str, Any]] = {
    frozenset(): {},
    frozenset({Related("used_by")}): {},
    frozenset({_PUBLISHED}): {"role": "publishes"},
    frozenset({_CONSUMED}): {"role": "consumes"},
    frozenset({Not(_CONSUMED)}): {"role": "publishes", "unmatched": True},
    frozenset({_PUBLISHED, Not(_CONSUMED)}): {"role": "publishes", "unmatched": True},
    frozenset({Not(_PUBLISHED)}): {"role": "consumes", "unmatched": True},
    frozenset({_CONSUMED, Not(_PUBLISHED)}): {"role": "consumes", "unmatched": True},
}


def choose(fitting: Fitting, asked: Asked, wants_few: bool) -> AnalysisCall:
    """Raises `Misfit` or `InvalidInput` where it makes no sense of the index."""
    if isinstance(asked, Noun):
        asked = _dead_code(asked.form) or _across_services(fitting.naming, asked.form) or asked
    if isinstance(asked, Request):
        return _requested(fitting, asked)
    if isinstance(asked, Claim):
        form = fitting.claim(asked.subject, asked.conditions)
    else:
        form = fitting.question(_grouped(_with_limit(asked, wants_few)))
    if form.count == "sites" and not any(map(_has_sites, form.where)):
        raise Misfit("Only the direct calls, constructions and imports of something named can be counted by site.")
    require_satisfiable(fitting.naming, form)
    return _inventory(form) or call_for(from_json(to_json(form)))


def _requested(fitting: Fitting, request: Request) -> AnalysisCall:
    arguments = {
        name: fitting.naming.spelling(value) if isinstance(value, Form) else value for name, value in request.arguments
    }
    only = fitting.things(request.only)
    require_satisfiable(fitting.naming, only)
    return _filtered(request.analysis, only, **arguments)


def _filtered(analysis: str, only: Form, **arguments: Any) -> AnalysisCall:
    if only.order or only.limit or only.count or only.per:
        raise Misfit("Those rows can be neither ranked nor counted.")
    return AnalysisCall(analysis, arguments if only == ANYTHING else arguments | {"only": to_json(only)})


def _dead_code(form: Form) -> Request | None:
    """Code that nothing uses may still be an entry point, which only that analysis knows."""
    if form.kind not in _MAY_BE_DEAD or IS_UNUSED not in form.where:
        return None
    rest = tuple(each for each in form.where if each != IS_UNUSED)
    only = form.but(kind="anything" if form.kind in ("code", "symbol") else form.kind, where=rest, count=None)
    return Request("dead_code", (("public", True),) if IS_PUBLIC in rest else (), only)


def _across_services(naming: Naming, form: Form) -> Request | None:
    """What joins services and projects is no stored edge."""
    ways = [
        ("via", each.value) for each in form.where if isinstance(each, Has) and each.property == "via" and each.value
    ]
    link = form.where[0] if len(form.where) == 1 + len(ways) else None
    if not isinstance(link, Related) or link.relation not in (*_USING, *_USED, *_SENDING) or link.depth != 1:
        return None
    if form.kind not in ("code", "service", "project") or form != Form(form.kind, where=form.where) or link.times:
        return None
    other, is_backwards = link.to, MEANINGS[link.relation].backwards
    if form.kind == "service" and other in (ANYTHING, Form(), Form("service")):
        return Request("service_links", tuple(ways))
    if form.kind == "service" and other.kind == "route" and other.symbol:
        return Request("service_links", (("key", other.symbol), *ways))
    if unit := _unit_named(naming, other, is_expected=form.kind != "code"):
        return Request("service_links", (("source" if is_backwards else "to", unit), *ways))
    is_package = other.symbol and (naming.meanings(other.but(kind="package")) or not naming.meanings(other))
    if form.kind == "project" and other.symbol and is_package and not (is_backwards or ways):
        return Request("dependents", (("package", other.symbol),))
    return None


def _unit_named(naming: Naming, form: Form, is_expected: bool) -> str | None:
    if form.kind == "project" and is_expected:
        return form.symbol
    name = form.symbol or (description_in(form.where[0]) if len(form.where) == 1 else None)
    if name is None or not (form.kind == "service" or (is_expected and form.kind == "code")):
        return None
    services = naming.meanings(Form("service", name))
    return services[0][0].name if len(services) == 1 else None


def _inventory(form: Form) -> AnalysisCall | None:
    """A plain list of routes or the like has an analysis that also gives the code behind each."""
    if form.symbol or form.order or form.limit or form.count:
        return None
    match form:
        case Form("route", _, where) if _relations(form) <= {"within", "defined_by", "handled_by"}:
            return _filtered("routes", form if where else ANYTHING)
        case Form("table", _, where) if _relations(form) <= {"within", "mapped_by"}:
            return _filtered("tables", form if where else ANYTHING)
        case Form("topic", _, where) if (arguments := _TOPICS.get(frozenset(where))) is not None:
            return AnalysisCall("topics", dict(arguments))
        case Form("port") if not _relations(form):
            raise Misfit("The index does not know which network ports are used.")
        case Form("envvar", _, (Related("env_read_by" | "used_by", readers, times=None, scope="any"),)):
            return _filtered("env_vars", readers)
        case Form("envvar", _, where) if all(isinstance(each, Has) for each in where):
            return _filtered("env_vars", form if where else ANYTHING)
    return None


def _relations(form: Form) -> set[str]:
    return {part.relation for part in parts_of(form) if isinstance(part, Related)}


def _has_sites(condition: Condition) -> bool:
    match condition:
        case Related("calls" | "instantiates" | "imports", Form(symbol=str()), 1):
            return True
    return False


def _with_limit(asked: Noun, wants_few: bool) -> Form:
    """`the longest function` is one, and `the longest functions` are a few. To sort is to leave none out."""
    form = asked.form
    if form.symbol:
        return form
    if form.order is None and not (form.per and form.count and wants_few):
        if form.limit == 1 and not form.per:
            raise Misfit("The question does not say which one.")
        return form
    if form.kind == "function" and form.order == Order("used_by"):
        form = form.but(order=Order("called_by"))
    if asked.is_plural and not wants_few:
        if form.limit is None and form.order and form.order.by in MEANINGS:
            raise Misfit("To rank by a relation, say how many are wanted.")
        return form
    return form.but(limit=form.limit or (DEFAULT_LIMIT if asked.is_plural else 1))


def _grouped(form: Form) -> Form:
    """Folders and packages have no edges of their own, so a question about them counts files by folder or package."""
    if form.per == "package" and form.kind not in ("module", "code"):
        form = form.but(per="folder")
    if form.per in ("file", "folder", "class", "project") and not (form.count or form.order):
        # Rows come in the order of their places.
        return form.but(per=None)
    links = [each for each in form.where if isinstance(each, Related) and each.relation in (*_USING, *_USED)]
    if form.kind == "folder" and links and not (form.order or form.count):
        elsewhere = [Not(Related("within", each.to)) for each in links if "/" in (each.to.symbol or "")[-1:]]
        return form.but(kind="module", count="symbols", per="folder").having(*elsewhere)
    if form.kind != "package":
        return form
    match form.where, form.order:
        case (), Order("imported_by" | "used_by", False):
            return Form("module", count="symbols", per="package", limit=form.limit)
        case (Related(relation, to),), None if relation in _USED and to == ANYTHING:
            return form.but(where=())
        case (Related("imported_by" | "used_by" | "within", to),), None if to.kind != "project" and not form.count:
            return Form(where=(Related("within", to),), count="symbols", per="package")
    return form
