"""Nouns that the graph has no label for, such as `controllers`, read by the marks that this index has of them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codewitness.analyses.lookup import names, resources
from codewitness.analyses.query.form import SORTS, AllOf, AnyOf, Condition, Form, Has, Is, Kind, Not, Related
from codewitness.analyses.symbols import plural
from codewitness.english.combining import any_of
from codewitness.english.conditions import IS_PROTECTED, IS_PUBLIC, IS_SCRIPT, IS_TOP_LEVEL, MODELS, holding
from codewitness.english.kinds import may_be
from codewitness.english.lexicon import FOLDER_ROLES
from codewitness.english.naming import BY_MARKS, Misfit, Naming, Unknowable
from codewitness.english.stand_ins import IS_GUARDED, described_as, description_in, guard_in, roles_of, topic_in
from codewitness.english.topics import on_topic

_MIGRATION_FOLDERS = ("migrations/", "Migrations/", "migration/", "migrate/", "alembic/versions/")
_MIGRATES = AnyOf(tuple(Has("path", "contains", each) for each in _MIGRATION_FOLDERS))
_BY_EDGES = {
    "handler": Form("definition", where=(Related("handles"),)),
    "view": Form("definition", where=(Related("handles"),)),
    "model": MODELS,
    "entity": MODELS,
    "migration": Form("module", where=(_MIGRATES, Not(Has("name", "=", "__init__")))),
    **{
        word: Form("module", where=(AnyOf(tuple(Has("path", "ends_with", f"/{word}.{x}") for x in ("tsx", "jsx"))),))
        for word in ("page", "layout")
    },
    "component": Form(where=(Has("is_component"),)),
    "blueprint": Form("module", where=(holding("Blueprint("),)),
    "hook": Form(where=(Has("is_react_hook"),)),
}
_MODELS_WITHOUT_CLASSES = Form("table", where=(Has("model"),))
_IS_A_VIEW = AnyOf(tuple(Has("name", "ends_with", each) for each in ("View", "ViewSet")))
_HAS_A_ROUTE = Related("contains", Form(where=(Related("handles"),)))
_VIEW_CLASSES = Form("class", where=(_HAS_A_ROUTE,))
_IS_A_WIDGET = Related("inherits", Form("external", where=(Has("name", "ends_with", "Component"),)))
_SYNONYMS = {
    "exception": ("exception", "error"),
    "error": ("exception", "error"),
    "task": ("task", "job"),
    "job": ("job", "task"),
    "page": ("page", "pageModel"),
    "bean": ("bean", "component", "service", "repository", "controller", "configuration"),
}
_DOES_WORK = (Related("defines", Form("method")), Not(Related("maps_to")))
"""A class that has no methods, or that maps to a table, only describes a job."""
_DECORATORS = {
    "cached": ("Cacheable", "cache", "lru_cache", "cache_page"),
    "transactional": ("atomic",),
    "signal-handler": ("receiver",),
    "exception-handler": ("ExceptionHandler", "exception_handler", "errorhandler", "app_errorhandler", "Catch"),
}
_ROLES_OF_VALUES = ("schema", "provider", "context", "icon", "reducer", "slice", "store", "guard", "middleware")
_OF_ACCESS: dict[Condition, Condition] = {IS_PUBLIC: Not(IS_GUARDED), IS_PROTECTED: IS_GUARDED}
"""Of a view, these words are not about who may import it."""
_SIDES = {
    "frontend": ("frontend", "front-end", "front_end", "client", "ui", "webapp", "web"),
    "backend": ("backend", "back-end", "back_end", "server", "api"),
}


def with_roles(naming: Naming, form: Form) -> Form:
    """The form with what each word such as `controllers` or `backend` stands for in this index."""
    if form.kind == "service" and _are_classes(naming, form):
        if roles_of(form):
            raise Misfit("The index has no such service.")
        form = form.but(kind="code").having(described_as("service"))
    if form.kind == "project" and len(naming.reader.snapshots) == 1 and naming.says("repo"):
        form = form.but(kind="code").having(described_as("repository"))
    if form == Form("project") and len(naming.reader.snapshots) == 1 and naming.exists(Form("service")):
        return Form("service")
    roles = roles_of(form)
    topic = [word for each in form.where for word in topic_in(each).split()]
    form = form.but(where=tuple(each for each in form.where if not (description_in(each) or topic_in(each))))
    for word in topic if roles and form.kind == "code" else ():
        if meant := _of_library(naming, word, _singular(roles[0])):
            form, roles, topic = meant.having(*form.where), roles[1:], [each for each in topic if each != word]
            break
    for word in roles:
        form = _with_role(naming, form, word)
    return on_topic(naming, form, topic) if topic else form


def _are_classes(naming: Naming, services: Form) -> bool:
    """Whether `services` are a layer of the code: there is but one to deploy, or they use one of its classes."""
    is_of_code = any(each.to.symbol and naming.labels(each.to) == {"Class"} for each in services.links("uses", "calls"))
    is_layer = is_of_code and any(_marks(naming, "service"))
    return is_layer or len(resources.of_labels(naming.reader, ("Service",))) < 2


def as_object(naming: Naming, form: Form) -> Form:
    """`the backend` is its folder, `orders` are of the model `Order`, and in .NET a `project` is a service."""
    if form.kind == "project" and form.symbol and not naming.meanings(form):
        return form.but(kind="service")
    word = description_in(form.where[0]) if form.kind == "code" and len(form.where) == 1 else None
    if word and naming.is_model(model := Form(symbol=_singular(word).capitalize())):
        return model
    meant = form if form.symbol else with_roles(naming, form)
    match meant:
        case Form("code", None, (Related("within", folder),)) if meant != form:
            return folder
    return meant


def as_place(naming: Naming, form: Form, kind: Kind) -> Form:
    """Components hold few definitions, so `functions in components` are those in the folder of that name."""
    is_of_definitions = kind != "code" and form == Form(where=(described_as("component"),))
    return (_place_named(naming, "components") if is_of_definitions else None) or as_object(naming, form)


def _singular(word: str) -> str:
    return re.sub("(?<=[^s])s$", "", re.sub("ies$", "y", word))


def _with_role(naming: Naming, form: Form, word: str) -> Form:
    singular = _singular(word) if word.islower() else word
    if word == "middleware" and form.links("runs_before"):
        return form.but(kind="middleware")
    if _is_borne_out(singular, form):
        return form
    if singular in ("view", "page"):
        form = form.but(where=tuple(_OF_ACCESS.get(each, each) for each in form.where))
    checks = (guard_in(getattr(each, "condition", each)) for each in form.where)
    if singular in ("page", "handler", "action") and any(checks):
        return form.but(kind="route")
    is_bare = word == "handler" and not any(each.to.kind == "route" for each in form.links())
    if is_bare and sum(name.endswith("Handler") for name in names.all_names(naming.reader, ("Class",))) > 1:
        if not any(each.to.symbol for each in form.links()):
            raise Unknowable("Here `handlers` may be `route handlers` or `handler classes`. Say which.")
        return form
    if word in _SIDES:
        return _on_side(naming, form, word)
    if form.kind == "route":
        return _under_api(naming, form) if word == "api" else on_topic(naming, form, [word])
    if form.kind not in ("code", "anything") and (place := _place_named(naming, word)):
        naming.doubt = BY_MARKS
        return form.having(Related("within", place))
    return form if word == "unit" else _in_role(naming, form, singular)


def _on_side(naming: Naming, form: Form, word: str) -> Form:
    if place := _place_named(naming, word):
        return form.having(Related("within", place))
    if project := _side_project(naming, word):
        return form.having(Has("project", "=", project))
    if not all(naming.exists(Form("module", where=(each,))) for each in (IS_SCRIPT, Not(IS_SCRIPT))):
        raise Misfit(f"It is not clear which folder is the {word}. Name the folder.")
    naming.doubt = "JavaScript and TypeScript were taken for the frontend."
    return form.having(IS_SCRIPT if word == "frontend" else Not(IS_SCRIPT))


def _in_role(naming: Naming, form: Form, word: str) -> Form:
    meant = _role(naming, word)
    if meant.kind == "module" and form.links("handles"):
        # Where controllers are files, the one that handles a route is its handler.
        return form
    if form.kind == "code" or may_be(form.kind, SORTS[meant.kind].labels):
        return form.but(kind=meant.kind if form.kind == "code" else form.kind).having(*meant.where)
    if form.kind == "module":
        return form.having(Related("contains", meant))
    if meant.kind in ("function", "table"):
        raise Misfit(f"`{word}` is not a kind of {form.kind} that the index knows.")
    return form.having(Related("within", meant))


def _of_library(naming: Naming, library: str, role: str) -> Form | None:
    """`pydantic models` extend a class of it, and `health checks` are named so."""
    tables = Form("table", where=(Has("orm", "=", library.lower()),))
    if role in ("model", "entity") and naming.exists(tables):
        models = Form("class", where=(Related("maps_to", tables),))
        return models if naming.exists(models) else tables
    naming.doubt = BY_MARKS
    base = Form("external", where=(Has("qualified_name", "starts_with", f"{library.lower()}."),))
    heirs = Form("class", where=(Related("inherits", base, "any"),))
    if role in ("model", "schema") and naming.exists(heirs):
        stored = heirs.having(*MODELS.where)
        return stored if role == "model" and naming.exists(stored) else heirs
    is_library = role == "handler" and names.packages_with(naming.reader, library)
    marked = any_of(*_marks(naming, role if is_library else library + role.title()))
    return Form("class", where=(marked,)) if marked else None


def _under_api(naming: Naming, routes: Form) -> Form:
    """Where no URL has `api`, all routes are the API."""
    has_word = {"/api" in route.name for route in resources.of_labels(naming.reader, ("Route",))}
    return routes.having(Has("url", "contains", "/api")) if len(has_word) == 2 else routes


def _is_borne_out(word: str, form: Form) -> bool:
    """`the schedulers that extend AsyncScheduler` are simply its subclasses, and what is raised is an exception."""
    for condition in form.where:
        match condition:
            case Related("raised_by" | "caught_by" | "inherits") if word in ("exception", "error"):
                return True
            case Related("inherits" | "implements", Form(symbol=str(base))) if word in base.lower():
                return True
            case Related("reads" | "writes" | "uses") if word == "query":
                return True
            case Has("decorators", "contains") if word in ("handler", "hook", "view", "callback", "task", "command"):
                return True
    return False


def _role(naming: Naming, word: str) -> Form:
    """Raises `Misfit` if nothing in the index bears the word out."""
    if word == "view" and naming.exists(_VIEW_CLASSES.having(_IS_A_VIEW)):
        naming.doubt = BY_MARKS
        if not naming.exists(_BY_EDGES["view"].having(IS_TOP_LEVEL, Is(Form("function")))):
            return _VIEW_CLASSES
    if word in _BY_EDGES and naming.exists(_BY_EDGES[word]):
        is_function = word == "component" and not (naming.has_files(".vue") or naming.has_files(".svelte"))
        return _BY_EDGES[word].but(kind="definition") if is_function else _BY_EDGES[word]
    if word in ("model", "entity") and naming.exists(_MODELS_WITHOUT_CLASSES):
        return _MODELS_WITHOUT_CLASSES
    naming.doubt = BY_MARKS
    marks = [mark for each in _SYNONYMS.get(word, (word,)) for mark in _marks(naming, each)]
    if not marks and word in ("model", "entity") and naming.exists(Form("table")):
        if naming.is_blind_to("Table"):
            raise Unknowable("The index could not read the models of this project.")
        return Form("table")
    marked = any_of(*marks)
    if not marked or (marks == [Has("name", "ends_with", word.title())] and _is_a_namesake(naming, word)):
        return _files_for(naming, word)
    decorators = tuple(mark for mark in marks if isinstance(mark, Has) and mark.property == "decorators")
    if not decorators or not naming.exists(Form("function", where=(AnyOf(decorators),))):
        return Form("class", where=(marked,))
    return Form("definition" if len(decorators) < len(marks) else "function", where=(marked,))


def _is_a_namesake(naming: Naming, word: str) -> bool:
    """Beside a class `Role`, `roles` are its rows or its values, and no kind of class."""
    itself = Form("type", where=(Has("name", "=", word.title()), Not(Related("inherited_by"))))
    return word not in FOLDER_ROLES and naming.exists(itself)


def _files_for(naming: Naming, word: str) -> Form:
    """`tag.service.ts`, what lies in `services/`, or else a value such as `userSchema`."""
    in_folders = (Has("path", "contains", f"/{each}/") for each in (word, plural(word), plural(word).title()))
    tests = [Has("name", "ends_with", f".{word}"), *in_folders]
    found = (Form("module", where=(test,)) for test in tests if word in FOLDER_ROLES)
    if files := next(filter(naming.exists, found), None):
        return files
    ending = "Cmd" if word == "command" else word.title()
    values = Form("symbol", where=(Has("name", "ends_with", ending), IS_TOP_LEVEL))
    if word in (*_ROLES_OF_VALUES, "command") and naming.exists(values):
        return values
    if word == "middleware" and not naming.says("custom|own|our") and naming.exists(Form(word)):
        return Form(word)
    raise Misfit(f"`{word}` is not a kind of thing that the index knows.")


def _place_named(naming: Naming, word: str) -> Form | None:
    """The one service or folder that a word names, as in `the backend` or `billing code`."""
    known = resources.of_labels(naming.reader, ("Service",))
    for name in _SIDES.get(word, (word,)):
        services = [each for each in known if each.name == name and each.path]
        folders = [each for each in names.folders(naming.reader) if each.name.lower() == name]
        if places := services or [each for each in folders if each.path == name] or folders:
            return Form(symbol=f"{places[0].path}/") if len(places) == 1 else None
    return None


def _side_project(naming: Naming, word: str) -> str | None:
    """The one of several projects that is the `frontend` or the `backend`, as `shop-web` is."""
    projects = [each.project for each in naming.reader.snapshots]
    found = [name for name in projects if any(each in re.split("[-_.]", name) for each in _SIDES[word])]
    return found[0] if len(found) == 1 and len(projects) > 1 else None


def _marks(naming: Naming, word: str) -> Iterator[Condition]:
    """A class is named for its role or has a base that is, or a decorator gives it the role."""
    ending = word[0].upper() + word[1:]
    for spelling in {"Viewset": ("ViewSet",), "Dto": ("Dto", "DTO")}.get(ending, (ending,)):
        named = Has("name", "ends_with", spelling)
        derived = Related("inherits", Form("anything", where=(named,)), "any")
        bearer = AllOf((named, Not(Has("name", "=", spelling)), *_DOES_WORK)) if word in ("task", "job") else named
        if word == "error" and naming.exists(Form("class", where=(named, _IS_A_WIDGET))):
            bearer = AllOf((named, Not(_IS_A_WIDGET)))
        if naming.exists(Form("class", where=(bearer,))):
            yield bearer
        if word != "mixin" and naming.exists(Form("class", where=(derived, Not(named)))):
            yield derived
    for decorator in names.all_decorators(naming.reader):
        is_of_role = decorator.endswith(ending) or decorator.split("_")[-1] == word
        if "." not in decorator and (is_of_role or decorator in _DECORATORS.get(word, ())):
            yield Has("decorators", "contains", decorator)
