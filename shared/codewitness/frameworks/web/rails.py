"""Rails: config/routes.rb and the files that it draws, by the rules of ActionDispatch's mapper."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from inflection import camelize, pluralize, singularize

from codewitness.frameworks.terms import HOLE, Term, lineage, once_per_symbol, terms_in, text_of, written
from codewitness.frameworks.web.findings import ANY, VERBS, Framework, Middleware
from codewitness.frameworks.web.middleware import middleware_at
from codewitness.frameworks.web.reader import MAX_DEPTH, RouteReader, method_of, methods_in
from codewitness.graph.facts import CALLING_OPS, Op
from codewitness.graph.url_patterns import joined
from codewitness.resolve.model import File, Scope, Symbol
from codewitness.resolve.values import Instance, class_of

_RAILS = Framework("Rails", is_ordered=True, serves_head=True)
_ROUTES_FILE = re.compile(r"(^|/)config/routes\.rb$")
_ACTIONS = (
    ("index", "GET", "collection", ""),
    ("create", "POST", "collection", ""),
    ("new", "GET", "collection", "new"),
    ("edit", "GET", "member", "edit"),
    ("show", "GET", "member", ""),
    ("update", "PATCH", "member", ""),
    ("update", "PUT", "member", ""),
    ("destroy", "DELETE", "member", ""),
)
_OPTIONAL = re.compile(r"\(([^()]*)\)")
_MAX_SPELLINGS = 16
_NO_ROUTES = frozenset({"mount", "direct", "resolve", "default_url_options", "redirect", "require", "raise", "extend"})
_FILTERS = frozenset({"before_action", "after_action", "around_action", "prepend_before_action"})
_CHECKS = re.compile("authenticat|authoriz|forgery|rate_limit")


@dataclass(frozen=True)
class _Context:
    """What the blocks around a declaration have set."""

    path: str = ""
    module: str = ""
    controller: str = ""
    collection: str = ""
    member: str = ""
    shallow_path: str = ""
    is_shallow: bool = False
    is_constrained: bool = False
    actions: tuple[str, ...] | None = None
    middleware: tuple[Middleware, ...] = ()
    depth: int = 0


def _option(call: Term, *names: str) -> Term | None:
    return call.argument(None, *names)


def _names(given: Term | None) -> list[str]:
    return [each.text() for each in given.items()] if given else []


def _spellings(url: str) -> list[str]:
    """With and without each optional part. Every route takes a format, so that is left out."""
    found = [url.replace("(.:format)", "")]
    done: list[str] = []
    while found and len(done) < _MAX_SPELLINGS:
        current = found.pop()
        if (part := _OPTIONAL.search(current)) is None:
            done.append(re.sub("/+", "/", f"/{current}").rstrip("/") or "/")
        else:
            found += [current[: part.start()] + kept + current[part.end() :] for kept in (part[1], "")]
    return list(dict.fromkeys(done))


class _Mapper:
    def __init__(self, reader: RouteReader) -> None:
        self._reader = reader
        self._on = reader.declare(reader.file.id, _RAILS, is_application=True)
        self._concerns: dict[str, Term] = {}
        self._drawn: Term | None = None
        """The call in this file that draws the file being read."""
        self._statements: dict[File, dict[Scope, list[Term]]] = {}

    def _statements_in(self, scope: Scope) -> list[Term]:
        file = scope.file
        if file not in self._statements:
            inner = {part for each in file.exprs if each.op != Op.DEFINITION for part in each.parts}
            inner.update(each.value for each in file.facts.bindings)
            self._statements[file] = defaultdict(list)
            for at, expr in enumerate(file.exprs):
                if expr.op in CALLING_OPS and at not in inner:
                    self._statements[file][file.scope_of(at)].append(Term(file, at))
        return self._statements[file][scope]

    def read(self, scope: Scope | None, context: _Context) -> None:
        if scope is None or context.depth > MAX_DEPTH:
            return
        context = replace(context, depth=context.depth + 1)
        for call in self._statements_in(scope):
            name = "match" if call.method in VERBS else call.method
            method = getattr(self, f"_read_{name}", None) if call.part(0).op == Op.NAME else None
            if method is not None:
                method(call, context)
            else:
                self._other(call, context)

    def _block(self, call: Term, context: _Context) -> None:
        block = call.part(-1)
        if block.op == Op.DEFINITION:
            self.read(block.defined.body, context)

    def _other(self, call: Term, context: _Context) -> None:
        """A block that wraps routes, as `constraints` does, or a helper that adds some, as `devise_for` does."""
        if call.method in _NO_ROUTES:
            return
        if call.op == Op.NEW:
            self._block(call, replace(context, path=joined(context.collection, "new")))
        elif call.receiver.receiver.expr.text == "Engine":
            # Its routes lie wherever it is mounted.
            self._block(call, replace(context, path=HOLE, shallow_path=HOLE))
        elif call.method == "draw":
            self._block(call, context)
        elif call.part(-1).op == Op.DEFINITION:
            check = middleware_at(self._reader.file, call, written(call, without=call.part(-1)))
            is_check = call.part(0).op == Op.NAME and call.method != "defaults"
            middleware = (*context.middleware, check) if is_check else context.middleware
            self._block(call, replace(context, is_constrained=True, middleware=middleware))
        elif call.part(0).op == Op.NAME:
            self._reader.unread(self._drawn or call, self._on)

    def _read_draw(self, call: Term, context: _Context) -> None:
        drawn = call.file.policy.files.get(f"{self._reader.file.folder}/routes/{call.part(1).text()}.rb")
        outer, self._drawn = self._drawn, self._drawn or call
        if drawn is None:
            self._reader.unread(self._drawn, self._on)
        self.read(drawn.scope if drawn else None, context)
        self._drawn = outer

    def _read_namespace(self, call: Term, context: _Context) -> None:
        name = call.part(1)
        self._scoped(call, context, text_of(_option(call, "path") or name), text_of(_option(call, "module") or name))

    def _read_scope(self, call: Term, context: _Context) -> None:
        given = [each for each in call.arguments if each.op not in (Op.DEFINITION, Op.MAPPING, Op.LITERAL)]
        named = _option(call, "path")
        path = "/".join(each.text() for each in ([named] if named else given) if each.op != Op.LITERAL)
        self._scoped(call, context, path, text_of(_option(call, "module")))

    def _scoped(self, call: Term, context: _Context, path: str, module: str) -> None:
        shallow, only = _option(call, "shallow"), _option(call, "only")
        inner = replace(
            context,
            path=joined(context.path, path),
            shallow_path=joined(context.shallow_path, text_of(_option(call, "shallow_path")) or path),
            module=joined(context.module, module),
            controller=text_of(_option(call, "controller")) or context.controller,
            is_shallow=bool(shallow.flag()) if shallow else context.is_shallow,
            is_constrained=context.is_constrained or _option(call, "constraints") is not None,
            actions=tuple(_names(only)) if only else context.actions,
        )
        self._block(call, inner)

    def _read_with_options(self, call: Term, context: _Context) -> None:
        self._read_scope(call, context)

    def _read_shallow(self, call: Term, context: _Context) -> None:
        self._block(call, replace(context, is_shallow=True))

    def _read_controller(self, call: Term, context: _Context) -> None:
        self._block(call, replace(context, controller=call.part(1).text()))

    def _read_member(self, call: Term, context: _Context) -> None:
        self._block(call, replace(context, path=context.member))

    def _read_collection(self, call: Term, context: _Context) -> None:
        self._block(call, replace(context, path=context.collection))

    def _read_concern(self, call: Term, context: _Context) -> None:
        self._concerns[call.part(1).text()] = call

    def _read_concerns(self, call: Term, context: _Context) -> None:
        self._apply([name for each in call.arguments for name in _names(each)], call, context)

    def _apply(self, names: list[str], call: Term, context: _Context) -> None:
        for name in names:
            concern = self._concerns.get(name)
            if concern is None or concern.part(-1).op != Op.DEFINITION:
                self._reader.unread(self._drawn or call, self._on)
            else:
                self._block(concern, context)

    def _read_resources(self, call: Term, context: _Context) -> None:
        for name in (each.text() for each in call.arguments if each.op != Op.DEFINITION):
            inner = _within_resource(call, context, name)
            only, left_out = _option(call, "only"), _names(_option(call, "except"))
            wanted = _names(only) if only else context.actions
            self._block(call, inner)
            self._apply(_names(_option(call, "concerns")), call, inner)
            for action, method, level, suffix in _ACTIONS:
                is_wanted = action not in left_out and (wanted is None or action in wanted)
                if is_wanted and (action != "index" or call.method == "resources"):
                    renamed = (names := _option(call, "path_names")) and names.entry(suffix)
                    url = joined(getattr(inner, level), text_of(renamed) or suffix)
                    self._serve(call, inner, [method], url, f"{inner.controller}#{action}")

    _read_resource = _read_resources

    def _read_root(self, call: Term, context: _Context) -> None:
        self._serve(call, context, ["GET"], context.path or "/", text_of(call.argument(0, "to")))

    def _read_match(self, call: Term, context: _Context) -> None:
        methods = [call.method.upper()] if call.method in VERBS else methods_in(_option(call, "via")) or [ANY]
        level = text_of(_option(call, "on"))
        bases = {"member": context.member, "collection": context.collection, "new": joined(context.collection, "new")}
        for given, target in _paths(call):
            path = text_of(_option(call, "path") or given)
            url = HOLE if path == HOLE else joined(bases.get(level, context.path), path)
            self._serve(call, context, methods, url, _target(call, context, given.text(), target))

    def _serve(self, call: Term, context: _Context, methods: list[str], url: str, target: str) -> None:
        controller, _, action = target.partition("#")
        name = controller[1:] if controller.startswith("/") else joined(context.module, controller)
        of = _controller(call.file, name) if action and HOLE not in name else None
        handler = method_of(Instance(of), action, call.file) if of else None
        details = {
            "is_constrained": context.is_constrained or _option(call, "constraints") is not None,
            "middleware": context.middleware + (_filters(self._reader.file, of, action) if of else ()),
        }
        for spelling in [url] if url == HOLE else _spellings(url):
            self._reader.endpoint(self._drawn or call, self._on, methods, spelling, handler, **details)


def _paths(call: Term) -> Iterator[tuple[Term, Term | None]]:
    """Each path of `get "a", "b", to: "c#d"` or `get "a" => "c#d"`, with where it leads."""
    for given in call.arguments:
        if given.op == Op.MAPPING:
            yield from given.pairs()[:1]
        elif given.op != Op.DEFINITION:
            yield given, _option(call, "to")


def _target(call: Term, context: _Context, path: str, given: Term | None) -> str:
    """As `controller#action`, or "" for a redirect or a Rack application."""
    written = text_of(given)
    if "#" in written or HOLE in written:
        return written.replace(HOLE, "")
    controller = text_of(_option(call, "controller")) or context.controller
    action = written or text_of(_option(call, "action"))
    folder, _, last = path.replace("(.:format)", "").strip("/").rpartition("/")
    if not action and folder and re.fullmatch(r"[\w/-]+", path):
        return f"{folder}#{last}".replace("-", "_")
    return f"{controller}#{action or last.replace('-', '_')}"


def _within_resource(call: Term, context: _Context, name: str) -> _Context:
    is_one = call.method == "resource"
    path = text_of(given) if (given := _option(call, "path")) else name
    parameter = text_of(_option(call, "param")) or "id"
    shallow = _option(call, "shallow")
    is_shallow = bool(shallow.flag()) if shallow else context.is_shallow
    collection = joined(context.path, path)
    base = joined(context.shallow_path, path) if is_shallow and not is_one else collection
    return replace(
        context,
        path=base if is_one else joined(base, f":{singularize(name)}_{parameter}"),
        collection=collection,
        member=base if is_one else joined(base, f":{parameter}"),
        module=joined(context.module, text_of(_option(call, "module"))),
        controller=text_of(_option(call, "controller")) or (pluralize(name) if is_one else name),
        is_shallow=is_shallow,
    )


def _controller(file: File, name: str) -> Symbol | None:
    """By its file, since an application may spell acronyms in its own way, as in `API::V1`."""
    root = re.split(r"(?:^|(?<=/))config/routes", file.path)[0]
    home = file.policy.files.get(f"{root}app/controllers/{name}_controller.rb")
    wanted = camelize(f"{name.rpartition('/')[2]}_controller").lower()
    found = (each for each in (home.symbols if home else ()) if each.label == "Class" and each.name.lower() == wanted)
    symbol = next(found, None)
    return class_of(file.policy.symbol_meaning(symbol).value) if symbol else None


def _filters(file: File, controller: Symbol, action: str) -> tuple[Middleware, ...]:
    """What `before_action` and its like run for an action, and the macros that lift a check."""
    found: dict[str, Middleware] = {}
    for call in (each for ancestor in reversed(lineage(controller)) for each in _macros(ancestor)):
        only = _option(call, "only")
        if action in _names(_option(call, "except")) or (only is not None and action not in _names(only)):
            continue
        condition = next((f"({written(each)})" for each in call.parts if each.expr.text in ("if", "unless")), "")
        for name in [each.text() for each in call.arguments if each.op == Op.STRING]:
            if call.method in _FILTERS:
                method = method_of(Instance(controller), name, call.file)
                found[name] = middleware_at(file, call, name + condition, [method])
            elif call.method.removeprefix("skip_") in _FILTERS and not condition:
                found.pop(name, None)
        if call.method not in _FILTERS and (_CHECKS.search(call.method) or "authenticity" in call.part(1).expr.text):
            text = f"skip_{call.part(1).text()}" if call.method.endswith("_action") else call.method
            found[text] = middleware_at(file, call, text)
    return tuple(found.values())


@once_per_symbol
def _macros(controller: Symbol) -> list[Term]:
    """The calls in a class's body, or in a concern's `included` block."""
    file = controller.file
    calls = [each for each in terms_in(file, Op.CALL) if each.part(0).op == Op.NAME]
    blocks = [
        each.part(-1) for each in calls if each.method == "included" and file.scope_of(each.at) is controller.body
    ]
    bodies = [controller.body, *(each.defined.body for each in blocks if each.op == Op.DEFINITION)]
    return [each for each in calls if file.scope_of(each.at) in bodies]


def read(reader: RouteReader) -> None:
    if _ROUTES_FILE.search(reader.file.path):
        _Mapper(reader).read(reader.file.scope, _Context())
