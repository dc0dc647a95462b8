"""Makes a call of an analysis out of what was asked."""

from __future__ import annotations

from msgspec.structs import replace

from codewitness.analyses.lookup.linking import shipped
from codewitness.analyses.query.basic import DEFAULT_LIMIT, call_for
from codewitness.analyses.query.form import ANYTHING, Form, Has, Is, Not, Order, Related, from_json, to_json
from codewitness.analyses.query.terms import MEANINGS
from codewitness.analyses.walking import step
from codewitness.answer import AnalysisCall
from codewitness.english import data_model, shortcuts
from codewitness.english.apply_modifiers import GROUPS, modified
from codewitness.english.conditions import holding, is_about_itself
from codewitness.english.conventions import as_commonly_meant
from codewitness.english.costs import SLIGHT
from codewitness.english.from_files import outside_code
from codewitness.english.kinds import RESOURCES, USED, USING, kind_of
from codewitness.english.naming import Misfit, Naming, Unknowable
from codewitness.english.parts import Asked, Claim, Noun, Request
from codewitness.english.properties import require_property
from codewitness.english.settling import require_sought, settled, spelling
from codewitness.english.type_check import Fitting
from codewitness.english.vetoes import require_satisfiable

_BY_ANYTHING = {Related(each) for each in (*USED, "read_by")}


def choose(naming: Naming, asked: Asked, wants_few: bool) -> AnalysisCall:
    """Raises `Misfit` or `InvalidInput` where it makes no sense of the index."""
    asked = shortcuts.shortcut(naming, data_model.restated(naming, asked) or asked)
    if isinstance(asked, Request):
        return _call(naming, asked, Fitting(naming).things(asked.form))
    form = _claim(naming, asked) if isinstance(asked, Claim) else _question(naming, _with_limit(asked, wants_few))
    if request := shortcuts.inventory(form) or outside_code(naming, form):
        return _call(naming, request, request.form)
    require_satisfiable(naming, form)
    return call_for(from_json(to_json(form)))


def _call(naming: Naming, request: Request, only: Form) -> AnalysisCall:
    """`only` is what the rows must meet."""
    if only != Form(only.kind, only.symbol, only.where):
        raise Misfit("Those rows can be neither ranked nor counted.")
    require_satisfiable(naming, only)
    if request.analysis == "overview" and any(not is_about_itself(each) for each in only.where):
        raise Misfit("An overview is of a project or a folder.")
    if request.analysis == "call_path" and any(map(naming.is_package, request.names)):
        raise Unknowable("A chain of calls leads to a function, and not to a whole package. Name the function.")
    if request.analysis in ("explain", "source"):
        request = replace(request, arguments=(("symbol", _code_behind(naming, *request.names)),))
    given = {name: spelling(naming, value) if isinstance(value, Form) else value for name, value in request.arguments}
    return AnalysisCall(request.analysis, given if only == ANYTHING else {**given, "only": to_json(only)})


def _code_behind(naming: Naming, subject: Form) -> Form:
    """A route is explained by its handler, and a table by its model."""
    if subject.kind == "constructor" and naming.labels(owner := subject.but(kind="code")) == {"Class"}:
        members = step(naming.reader, naming.symbols(owner), ("DEFINES",))
        constructors = [hop.reached for hop in members if hop.reached.kind == "constructor"]
        return naming.form_of(constructors[0]) if constructors else owner
    if naming.labels(subject).isdisjoint((*RESOURCES, "Folder", "Service")):
        return subject
    behind = step(naming.reader, naming.symbols(subject), ("HANDLES", "MAPS_TO"), backwards=True)
    if len(behind) != 1:
        raise Misfit(f"`{subject.symbol}` is not one function, class or file.")
    return naming.form_of(behind[0].reached)


def _claim(naming: Naming, claim: Claim) -> Form:
    fitting, subject = Fitting(naming), claim.subject
    if (subject.symbol or "").endswith("/") or naming.labels(subject) in ({"Folder"}, {"Service"}):
        # Whether a folder does something is best shown by the files in it that do.
        return fitting.things(Form("module", where=(Related("within", subject), *claim.conditions)))
    named = settled(naming, subject, None)
    kind = kind_of(naming.labels(named))
    fitted = modified(Form(), *(fitting.condition(each, kind) for each in claim.conditions)) or Form()
    return named.but(where=fitted.where if fitted.kind == "code" else (Is(fitted),))


def _question(naming: Naming, form: Form) -> Form:
    if named := form if form.symbol else _sought(naming, form):
        phrase = named.symbol or ""
        is_unknown_phrase = " " in phrase and naming.is_unknown(named)
        # No file defines an environment variable or a topic, but some spell it.
        is_in_no_file = form.kind == "module" and naming.labels(named) in ({"EnvVar"}, {"Topic"})
        if (is_unknown_phrase or is_in_no_file) and naming.occurs(phrase):
            return Form("module" if form.kind == "module" else "code", where=(holding(phrase),))
        return naming.routes_at(named) or _definition(naming, named)
    if form.kind == "package":
        _doubt_dependencies(naming, form)
    fitted = Fitting(naming).things(_own_members(naming, _by_package(_by_folder(_by_size(form)))))
    is_a_name = any(isinstance(each, Is) and each.form.symbol for each in form.where)
    if is_a_name or (fitted.kind == "code" and not fitted.where):
        raise Misfit("The question does not say what to look for.")
    has_sites = any(each.to.symbol and each.depth == 1 for each in fitted.links("calls", "instantiates", "imports"))
    if fitted.count == "sites" and not has_sites:
        raise Misfit("Only the direct calls, constructions and imports of something named can be counted by site.")
    return as_commonly_meant(naming, form, fitted)


def _doubt_dependencies(naming: Naming, packages: Form) -> None:
    """`packages` may also be the project's folders."""
    if naming.says("package$") and naming.says("packages") and not naming.says("external|third|npm|pip"):
        raise Misfit("Beside a package of the project, `packages` are its others.")
    if packages.links("within"):
        naming.cost += SLIGHT


def _definition(naming: Naming, form: Form) -> Form:
    labels = naming.labels(form)
    if labels & {"Folder", "External"}:
        raise Misfit(f"`{form.symbol}` has no definition in the project.")
    if form.where and labels == {"Variable"}:
        naming.require_code(form.symbol or "")
    if form.order:
        require_property(form.order.by, kind_of(labels))
    require_sought(naming, form)
    is_shared = len(shipped(naming.reader, naming.meanings(form))) > 1 and labels <= {"Class", "Function"}
    if is_shared and form == Form(form.kind, form.symbol) and (form.symbol or "").isidentifier():
        return Form("definition" if form.kind == "code" else form.kind, where=(Has("name", "=", form.symbol),))
    return settled(naming, form.but(order=None), None).but(order=form.order)


def _sought(naming: Naming, form: Form) -> Form | None:
    """`which file has X` and `where is X implemented`, of a plain function, ask where X is."""
    match form:
        case Form("code" | "module", _, (Related("defines" | "contains", Form(symbol=str()) as to),), count=None):
            return to
        case Form("code" | "module", _, (Related("implements", Form(symbol=str()) as to),), count=None):
            found, below = naming.symbols(to), naming.is_target(to, "OVERRIDES", "IMPLEMENTS", "INHERITS_FROM")
            return to if found and not below and found[0].kind not in ("interface", "trait", "route") else None
    return None


def _own_members(naming: Naming, form: Form) -> Form:
    """`the methods that Child overrides` or `implements` are Child's own."""
    match form.where:
        case (Related("overridden_by", to),) if naming.labels(to) == {"Class"}:
            if naming.exists(Form("external", where=(Related("inherited_by", to, "any"),))):
                raise Unknowable(f"`{to.symbol}` has a base in a library, whose methods the index does not know.")
            return form.but(kind="method", where=(Related("within", to), Related("overrides")))
        case (Related("implemented_by", to),) if form.kind in ("method", "function") and naming.labels(to) <= {"Class"}:
            return form.but(where=(Related("within", to),))
    return form


def _with_limit(asked: Noun, wants_few: bool) -> Form:
    """`the longest function` is one, and `the longest functions` are a few. To sort is to leave none out."""
    form = asked.form
    if (form.kind, form.order) == ("function", Order("used_by")):
        form = form.but(order=Order("called_by"))
    is_ranked = form.order or (form.per and form.count and wants_few)
    if form.limit == 1 and not (is_ranked or form.per):
        raise Misfit("The question does not say which one.")
    if form.symbol or form.limit or not is_ranked:
        return form
    if wants_few or not asked.is_plural:
        return form.but(limit=DEFAULT_LIMIT if asked.is_plural else 1)
    if form.order and form.order.by in MEANINGS:
        raise Misfit("To rank by a relation, say how many are wanted.")
    return form


def _by_size(form: Form) -> Form:
    """A folder or a service is as large as its files together."""
    if form.order != Order("lines") or form.kind not in ("folder", "package", "service", "project") or form.where:
        return form
    return Form("module", count="lines", per=GROUPS.get(form.kind, "folder"), limit=form.limit)


def _by_folder(form: Form) -> Form:
    """A folder has no imports of its own, so a question about those counts its files."""
    if form.per == "package" and (form.kind not in ("module", "code") or form.count == "lines"):
        form = form.but(per="folder")
    if form.count or form.order:
        return form
    if form.per in ("file", "folder", "class", "service", "project"):
        # Rows come in the order of their places anyway.
        return form.but(per=None)
    links = form.links(*USING, *USED)
    if form.kind != "folder" or not links:
        return form
    elsewhere = [Not(Related("within", each.to)) for each in links if (each.to.symbol or "").endswith("/")]
    return form.but(kind="module", count="symbols", per="folder").having(*elsewhere)


def _by_package(form: Form) -> Form:
    """No edge leads from code to a dependency, so its users are counted by the package that they import."""
    if form.kind == "package" or (form.kind == "envvar" and len(form.where) > 1):
        # Each is used, or it would not be known.
        form = form.without(*_BY_ANYTHING)
    match form:
        case Form("package", _, (), Order("imported_by" | "used_by", False)):
            return Form("module", count="symbols", per="package", limit=form.limit)
        case Form("package", _, (Related("imported_by" | "used_by" | "within", to),), None, count=None):
            if to.kind != "project":
                return Form(where=(Related("within", to),), count="symbols", per="package")
    return form
