"""Logical forms that an analysis of their own answers better than `find` would."""

from __future__ import annotations

from itertools import product

from msgspec.structs import replace

from codewitness.analyses.lookup import names
from codewitness.analyses.lookup.linking import shipped
from codewitness.analyses.query.form import ANYTHING, MEANINGS, Condition, Form, Has, Not, Related, parts_of
from codewitness.english import from_files
from codewitness.english.conditions import IS_PUBLIC, IS_TEST, TESTS
from codewitness.english.costs import PREFERRED
from codewitness.english.kinds import FILES, USED, USING
from codewitness.english.naming import Naming, Unknowable
from codewitness.english.parts import Asked, Noun, Request
from codewitness.english.stand_ins import IS_UNUSED, described_as, description_in
from codewitness.english.web import background_jobs, of_a_template, of_one_namesake

_MAY_BE_DEAD = ("code", "symbol", "definition", "function", "method", "class", "type")
_MOST_PAIRS = 12
_MIGRATED = Form("table", where=(Has("migration"),))
_OF_RUNNING = "cover|reach|exercis|run|rerun|chang"
_PUBLISHED, _CONSUMED = Related("published_by"), Related("consumed_by")
_TOPICS: dict[frozenset[Condition], tuple[tuple[str, str | bool], ...]] = {
    frozenset(): (),
    frozenset({Related("used_by")}): (),
    frozenset({_PUBLISHED}): (("role", "publishes"),),
    frozenset({_CONSUMED}): (("role", "consumes"),),
    frozenset({Not(_CONSUMED)}): (("role", "publishes"), ("unmatched", True)),
    frozenset({_PUBLISHED, Not(_CONSUMED)}): (("role", "publishes"), ("unmatched", True)),
    frozenset({Not(_PUBLISHED)}): (("role", "consumes"), ("unmatched", True)),
    frozenset({_CONSUMED, Not(_PUBLISHED)}): (("role", "consumes"), ("unmatched", True)),
}


def shortcut(naming: Naming, asked: Asked) -> Asked:
    """What was asked, as the analysis or the plainer form that answers it best."""
    if isinstance(asked, Noun):
        of_files = (from_files.built_on, from_files.requirements, from_files.fields_of_a_value)
        ways = (_dead_code, _across_services, of_a_template, background_jobs, _packages_imported, *of_files)
        return next(filter(None, (way(naming, asked.form) for way in ways)), asked)
    if isinstance(asked, Request):
        asked = of_one_namesake(naming, asked)
        return _own_tests(naming, asked) or from_files.default_of(naming, asked) or _as_meant(naming, asked)
    return asked


def _as_meant(naming: Naming, request: Request) -> Request | Noun:
    """What a class looks like is its members, and Go's `TestMain` tests nothing."""
    match request.analysis:
        case "source" if naming.says("look$") and naming.labels(request.names[0]) == {"Class"}:
            return Noun(Form("symbol", where=(Related("defined_by", request.names[0]),)))
        case "tests" if names.named(naming.reader, "TestMain"):
            return replace(request, form=request.form.having(Not(Has("name", "=", "TestMain"))))
        case "tables" if ("show", "migrations") in request.arguments and not naming.exists(_MIGRATED):
            naming.doubt = "A migration that builds its SQL when it runs is missed."
        case "call_path":
            return _connected(naming, request)
    return request


def _connected(naming: Naming, path: Request) -> Request:
    """Of the namesakes at the ends of a path, the one pair that has a path."""
    pairs = list(product(*map(naming.meanings, path.names)))
    if not 1 < len(pairs) <= _MOST_PAIRS:
        return path
    ends = [[naming.form_of(group[0]) for group in pair] for pair in pairs]
    joined = [(start, end) for start, end in ends if naming.exists(start.having(Related("reaches", end, "any")))]
    return replace(path, arguments=(("symbol", joined[0][0]), ("target", joined[0][1]))) if len(joined) == 1 else path


def _dead_code(naming: Naming, form: Form) -> Request | None:
    """Code that nothing uses may still be an entry point, which only that analysis knows."""
    if form.kind not in _MAY_BE_DEAD or IS_UNUSED not in form.where:
        return None
    rest = tuple(each for each in form.where if each != IS_UNUSED)
    if form.kind == "method" and any(isinstance(each, Related) for each in rest):
        naming.doubt = "The public methods of a class that a library is given, such as a model, count as used."
    is_exported = IS_PUBLIC in rest or described_as("component") in rest
    only = form.but(kind="anything" if form.kind in ("code", "symbol") else form.kind, where=rest, count=None)
    return Request("dead_code", (("public", True),) if is_exported else (), only)


def _own_tests(naming: Naming, request: Request) -> Noun | None:
    """`the tests for` a folder lie in it, and a file's `test file` is named for it. More may run their code."""
    if request.analysis != "tests" or naming.labels(request.names[0]) - FILES:
        return None
    places = [place for place, *_ in shipped(naming.reader, naming.meanings(request.names[0], "within"))]
    match [each for each in places if each.label == "Folder"] or places:
        case [place] if place.label == "Module" and naming.says("file$"):
            tests = Form("module", where=(IS_TEST, Has("name", "contains", place.name)))
        case [place] if place.label == "Folder" and naming.says("for$|of$") and not naming.says(_OF_RUNNING):
            tests = TESTS.having(Related("within", Form(symbol=place.qualified_name)))
        case _:
            return None
    if not naming.exists(tests):
        return None
    naming.doubt = f"Other tests of `{place.qualified_name}` are left out. To see them, ask which tests reach it."
    return Noun(tests.having(*request.form.where))


def _packages_imported(naming: Naming, form: Form) -> Noun | None:
    """The `packages` that Go code imports are the project's and those of libraries alike."""
    is_asked = form.kind == "folder" and form.links("imported_by") and not (form.count or form.order)
    if is_asked and naming.says("packages") and len(form.where) == 1 and not naming.says("internal|own|our|other"):
        naming.cost += PREFERRED
        return Noun(form.but(kind="module"))
    return None


def _across_services(naming: Naming, form: Form) -> Request | None:
    """What joins services and projects is no stored edge."""
    if form.kind not in ("code", "function", "service", "project") or form != Form(form.kind, where=form.where):
        return None
    links = form.links(*USING, *USED, "consumes")
    match links:
        case [Related(depth=1, times=None, scope="any" | "mutual") as link]:
            return _narrowed_links(naming, form.kind, link, [each for each in form.where if each != link])
    return None


def _narrowed_links(naming: Naming, kind: str, link: Related, others: list[Condition]) -> Request | None:
    match others:
        case []:
            return _links(naming, kind, link) or _dependents(naming, kind, link)
        case [Has("via", "=", str(via))]:
            return _links(naming, kind, link, ("via", via))
    request = _links(naming, kind, link) if kind in ("code", "function") and link.relation in USING else None
    return request and replace(request, form=ANYTHING.having(*others))


def _links(naming: Naming, kind: str, link: Related, *more: tuple[str, str]) -> Request | None:
    other = link.to
    if kind == "service" and other in (ANYTHING, Form(), Form("service")):
        return Request("service_links", more)
    if kind == "service" and other.kind == "route" and other.symbol:
        return Request("service_links", (("key", other.symbol), *more))
    is_plainly_one = other.kind == "service" or ("import" not in link.relation and _is_a_whole(naming, other))
    if (kind in ("code", "function") and not is_plainly_one) or (kind == "function" and link.relation in USED):
        return None
    side = "source" if MEANINGS[link.relation].backwards else "to"
    return Request("service_links", ((side, unit), *more)) if (unit := _unit_named(naming, other)) else None


def _is_a_whole(naming: Naming, form: Form) -> bool:
    return form.symbol is None or (naming.labels(form) <= {"Folder", "Service"} and "/" not in form.symbol)


def _unit_named(naming: Naming, form: Form) -> str | None:
    if form.kind == "project":
        return form.symbol
    name = form.symbol or (description_in(form.where[0]) if len(form.where) == 1 else None)
    services = naming.meanings(Form("service", name)) if name and form.kind in ("service", "code") else []
    return services[0][0].name if len(services) == 1 else None


def _dependents(naming: Naming, kind: str, link: Related) -> Request | None:
    if kind != "project" or link.relation not in USING or not link.to.symbol:
        return None
    is_package = naming.meanings(link.to.but(kind="package")) or not naming.meanings(link.to)
    return Request("dependents", (("package", link.to.but(kind="package")),)) if is_package else None


def inventory(form: Form) -> Request | None:
    """A plain list of routes or the like has an analysis that also gives the code behind each."""
    if form != Form(form.kind, where=form.where):
        return None
    relations = {part.relation for part in parts_of(form) if isinstance(part, Related)}
    only = form if form.where else ANYTHING
    match form.kind, form.where:
        case "route", _ if relations <= {"within", "defined_by", "handled_by"} or "behind" in relations:
            return Request("routes", form=only)
        case "table", _ if relations <= {"within", "mapped_by"}:
            return Request("tables", form=only)
        case "topic", where if frozenset(where) in _TOPICS:
            return Request("topics", _TOPICS[frozenset(where)])
        case "envvar", (Related("env_read_by" | "used_by", readers, times=None, scope="any"),):
            return Request("env_vars", form=readers)
        case "envvar", _ if not relations:
            return Request("env_vars", form=only)
        case "port", _ if not relations:
            raise Unknowable("The index does not know which network ports are used.")
    return None
