"""Signs in the graph that a framework, a command or the loading of a file runs some code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from posixpath import dirname
from typing import TYPE_CHECKING

from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.dependents import runners
from codewitness.snapshot.network import Network, network_of
from codewitness.snapshot.traversal import Step, closure, with_contents

if TYPE_CHECKING:
    from codewitness.snapshot.comparison import Revision
    from codewitness.snapshot.reader import SnapshotReader

DOTTED_STRING = re.compile(r"""["']([A-Za-z_]\w*(?:[.:]\w+)+)["']""")
_ADMIN = ("django.contrib.admin.", "django.contrib.auth.admin.")
_PASSIVE = frozenset(
    {"property", "staticmethod", "classmethod", "cached_property", "setter", "Override", "overload", "wraps"}
    | {"abstractmethod", "dataclass", "contextmanager", "asynccontextmanager", "cache", "lru_cache"}
)
"""The decorators that register nothing."""
_ONLY_NAMES = re.compile(r"\w+(?::| = )[^({]*$")
"""An annotation or a plain assignment."""
_OF_TEMPLATES = re.compile(r"filter|(simple_|simple_block_|inclusion_)?tag|(app_)?template_(filter|global|test)")


def routes_of(network: Network, handlers: Iterable[int]) -> list[int]:
    return [route for handler in handlers for route in network.ends("HANDLES").get(handler, ())]


def unseen_callers(reader: SnapshotReader, number: int) -> Iterator[Gap]:
    """A gap for what only a framework seems to use, such as middleware, where the graph cannot say when it runs."""
    network = network_of(reader)
    vertex, project = network.vertices[number], network.project(number)
    if vertex.is_test or vertex.label not in ("Class", "Function"):
        return
    if not registers(vertex.decorators):
        if vertex.qualified_name not in reader.cached(("settings", project), partial(_in_settings, reader, project)):
            return
    elif any(network.incoming(number, "STARTS")) or any(runners(network, number)):
        return
    yield Gap("implicit_calls", vertex.path or "", vertex.start_line or 0, f"a framework may run `{vertex.name}`")


def _in_settings(reader: SnapshotReader, project: str) -> set[str]:
    paths = {path for path in reader.paths(project) if "settings" in path and path.endswith(".py")}
    return {name for _, text in reader.texts(project, paths) for name in DOTTED_STRING.findall(text)}


def registers(decorators: Iterable[str]) -> bool:
    return any(name.rpartition(".")[2] not in _PASSIVE for name in decorators)


def may_be_registered(network: Network, number: int, onward: set[int]) -> bool:
    """Whether it seems to be there for a framework, since only tests and top-level code are seen to use it."""
    vertex, contents = network.vertices[number], with_contents(network, [number])
    users = [network.vertices[each] for each in onward.difference(contents)]
    if any(not user.is_test and user.label not in ("Module", "Variable") for user in users):
        return False
    if any(name.endswith("TestCase") for name in _ancestors(network, number)):
        return False
    if vertex.is_hook or registers(vertex.decorators):
        return True
    if any(user.is_test for user in users) or routes_of(network, contents):
        return False
    if users:
        is_handed_over = any(network.incoming(number, "REFERENCES"))
        return is_handed_over and not any(any(network.incoming(each, "REFERENCES")) for each in onward)
    return any(network.incoming(number, "STARTS")) or any(network.outgoing(number, "INHERITS_FROM", "CONSUMES"))


def is_for_templates(vertex: Vertex) -> bool:
    """Whether it is registered as a filter or a tag of Django's or Flask's templates."""
    is_in_place = "/templatetags/" in f"/{vertex.path}" or any("template_" in name for name in vertex.decorators)
    return is_in_place and any(map(_OF_TEMPLATES.fullmatch, vertex.decorators))


def is_a_program(network: Network, number: int) -> bool:
    """Whether it runs only when it is asked for by name, unlike a migration or a scheduled task."""
    vertex = network.vertices[number]
    if "/management/commands/" in f"/{vertex.path}":
        return vertex.label == "Module" or vertex.name == "Command"
    is_main = vertex.label == "Module" or vertex.name.lower() == "main"
    return is_main and any(network.incoming(number, "STARTS"))


def is_of_the_admin_site(network: Network, number: int) -> bool:
    return any(name.startswith(_ADMIN) for name in _ancestors(network, number))


def _ancestors(network: Network, number: int) -> list[str]:
    bases = closure(network, number, "INHERITS_FROM") if network.vertices[number].label == "Class" else ()
    return [network.vertices[base].qualified_name for base in bases]


def is_a_closed_migration(revision: Revision, path: str) -> bool:
    """Django gives a migration models without their methods, so it runs only the code that it imports."""
    if "/migrations/" not in f"/{path}" or path not in revision.modules:
        return False
    imported = [revision.vertex(arc.target) for arc in revision.network.outgoing(revision.modules[path], "IMPORTS")]
    is_djangos = any(each.qualified_name.startswith("django.db") for each in imported)
    return is_djangos and all(each.label == "External" for each in imported)


def goes_with_its_owner(network: Network, number: int, owner: int) -> bool:
    """Whether whatever uses a class or module may use this member without naming it."""
    member = network.vertices[number]
    if network.vertices[owner].label != "Class":
        return member.name == "__getattr__"
    if member.kind == "field":
        # A base class may read it, as Django's admin does `list_filter`.
        return member.is_test or not any(network.incoming(number, "REFERENCES"))
    is_options = member.label == "Class" and member.is_hook
    return member.is_test or is_options or member.kind == "constructor"


def runs_on_loading(network: Network, step: Step) -> bool:
    """A call at the top of a file or in the body of a class, or a decorator."""
    user = network.vertices[step.reached]
    if user.label in ("Module", "Class") and step.arcs[-1].type in ("CALLS", "INSTANTIATES"):
        return True
    return network.vertices[step.origin].name in user.decorators


def handing_over_on_loading(revision: Revision, constructor: int) -> Iterator[int]:
    """What gives its class to a library that may make an instance at once, as `CharField(widget=Picker)` does."""
    network, owner = revision.network, revision.network.owner(constructor)
    for each in () if owner is None else (owner, *closure(network, owner, "INHERITS_FROM", backwards=True)):
        for arc in network.incoming(each, "REFERENCES"):
            user = network.vertices[arc.source]
            is_at_the_top = user.language == "python" and user.label in ("Module", "Class")
            if is_at_the_top and not all(_ONLY_NAMES.match(revision.line(user.path or "", at)) for at in arc.lines):
                yield arc.source


def loaders(revision: Revision, module: int) -> Iterator[int]:
    """The modules that load this one, with an import or without."""
    yield from (arc.source for arc in revision.network.incoming(module, "IMPORTS"))
    vertex = revision.vertex(module)
    folder = dirname(vertex.path or "")
    if vertex.language == "python" and (vertex.path or "").endswith(("__init__.py", "conftest.py")):
        prefix = f"{folder}/" if folder else ""
        yield from (each for path, each in revision.modules.items() if path.startswith(prefix))
    elif vertex.language == "go":
        yield from (each for path, each in revision.modules.items() if dirname(path) == folder)
