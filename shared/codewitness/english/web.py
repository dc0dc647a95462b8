"""Questions about templates, jobs and injection, which have analyses of their own."""

from __future__ import annotations

from msgspec.structs import replace

from codewitness.analyses.query.form import AnyOf, Form, Has, Related
from codewitness.analyses.walking import step
from codewitness.english.naming import Naming
from codewitness.english.parts import Noun, Request
from codewitness.english.stand_ins import described_as, in_the_role

_TASKS = "MATCH (:Project)-[e:STARTS]->(n) WHERE e.role = 'task' RETURN DISTINCT n.name AS name"
_METHODS_OF_JOBS = {"perform", "handle", "process", "execute", "executeInternal", "ExecuteAsync", "StartAsync"}
_COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte")
_TELLING_EDGE = {"injections": "INJECTS", "templates": "HANDLES"}


def of_a_template(naming: Naming, form: Form) -> Request | None:
    """A template is no node. To render one is not to call it, as it is with a component."""
    if form.but(count=None) == in_the_role("templates"):
        return Request("templates") if _templates_named(naming, "") else None
    if form.count or form.order:
        return None
    match form.without(described_as("view")).where:
        case [Related("calls" | "uses" | "imports" as relation, Form(symbol=str(name), where=()))]:
            is_symbol = naming.labels(Form(symbol=name)) and not name.endswith(".blade.php")
            if not is_symbol and _templates_named(naming, name):
                is_of_code = relation == "calls" or len(form.where) > 1 or form.kind not in ("code", "module")
                return Request("template_users", (("symbol", name), *([("how", "renders")] if is_of_code else [])))
        case [Related("called_by", Form(symbol=str()) as user)] if naming.says("render"):
            is_component = any((each.path or "").endswith(_COMPONENTS) for each in naming.symbols(user))
            if form.kind == "code" and not is_component and _templates_named(naming, ""):
                return of_one_namesake(naming, Request("templates", (("symbol", user), ("how", "renders"))))
    return None


def _templates_named(naming: Naming, name: str) -> bool:
    """With no name, whether there are any."""
    from codewitness.snapshot.templates import templates_of

    return any(each.named(name) if name else each.paths for each in templates_of(naming.reader).values())


def background_jobs(naming: Naming, form: Form) -> Request | Noun | None:
    """They are entry points. Where each is a class's one method, such as `perform`, the class is the job."""
    if form not in (in_the_role("job"), in_the_role("task")):
        return None
    tasks = {row["name"] for row in naming.reader.query(_TASKS)}
    if not tasks:
        return None
    naming.doubt = "A job that is named only in a string or a setting, or has no name, is missed."
    if tasks <= _METHODS_OF_JOBS:
        named = AnyOf(tuple(Has("name", "=", each) for each in sorted(tasks)))
        return Noun(Form("class", where=(Related("defines", Form("method", where=(Related("started_by"), named))),)))
    return Request("entry_points", (("tasks", True),))


def of_one_namesake(naming: Naming, request: Request) -> Request:
    """Of namesakes, a question about templates means the handler, and one about injection the one that injects."""
    if request.analysis not in _TELLING_EDGE or not request.names:
        return request
    subject = bearer(naming, request.names[0], _TELLING_EDGE[request.analysis])
    return replace(request, arguments=(("symbol", subject), *request.arguments[1:]))


def bearer(naming: Naming, named: Form, relationship: str) -> Form:
    """Of several namesakes, the only one that such an edge leaves."""
    groups = naming.meanings(named)
    bearers = [group[0] for group in groups if step(naming.reader, group, (relationship,))]
    is_told_apart = len(groups) > 1 and len(bearers) == 1
    return naming.form_of(bearers[0]) if is_told_apart else named
