"""Code that may use other code with no edge to show it, going by the project's text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, splitext

from codewitness.analyses.impact.outside_callers import DOTTED_STRING
from codewitness.analyses.review.from_outside import (
    DRIVES_A_BROWSER,
    FOLLOWS_A_REDIRECT,
    LISTENS,
    STARTS_A_PROGRAM,
    count_requests,
)
from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.comparison import Revision
from codewitness.snapshot.dependents import INHERITANCE
from codewitness.snapshot.gaps import ProjectGaps
from codewitness.snapshot.traversal import closure, with_contents
from codewitness.text.names import NAME

_STRING = re.compile(r"""(["'])([^\s"']{2,200})\1""")
_NO_VARIABLE = re.compile(r"""(?:[.|%]\s*|["'](?=\w+["'.])|\bby |\b(?=\w+\())(\w+)""")
"""As in `order.total`, `order|total`, `{% total %}`, `sort(attribute="total")`, `regroup by total` and `total()`."""
_PYTHON_ATTRIBUTE, _PYTHON_IMPORT = re.compile(r"\.\s*(\w+)"), re.compile(r"^(?:from|import) .*", re.MULTILINE)
_RENDERS = re.compile(r"(?i:render|templ|tmpl|tpl|view\()")
_RENDERS_DATA = rf"""{_RENDERS.pattern}.*["'][^:\s"']+\.(?:json|xml|md|js|css|csv|ya?ml)["']"""
_CONFIGURATION = (".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf")
_FOUND_BY_DJANGO = re.compile(r"/(?:admin|apps|models|settings|urls|migrations|templatetags)(?:/|\.py$)")
_SERVED_AS_IT_IS = re.compile(r"(?:^|/)(?:static|public|wwwroot)/")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdv]|[$#]?\{[^{}]*\}")


class HiddenUsers:
    """A line that is found stands for the innermost symbol around it."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._holders: dict[str, dict[int, int]] = {}
        self._run_by_templates: dict[str, set[str]] = {}

    def naming(self, path: str) -> list[int]:
        """Those with a string that may name a module, as in `call_command("purge")` or `FLASK_APP="demo.app"`."""
        stem = splitext(basename(path))[0]
        name = basename(dirname(path)) if stem in ("__init__", "__main__") else stem
        places = [place for word in NAME.findall(name)[-1:] for place in self._strings_by_word.get(word, ())]
        if "/management/commands/" in f"/{path}":
            places = [place for place in places if place[0].endswith(name)]
        return [holder for _, at, line in places if at in self._revision.modules for holder in self.around(at, line)]

    def may_be_loaded(self, module: int) -> bool:
        """By a framework, whether or not any file imports it."""
        vertex, network = self._revision.vertex(module), self._revision.network
        imported = (network.vertices[arc.target].qualified_name for arc in network.outgoing(module, "IMPORTS"))
        if _FOUND_BY_DJANGO.search(vertex.path or "") and any(name.startswith("django") for name in imported):
            return not vertex.is_test
        return vertex.qualified_name in self.dotted_strings

    def listing(self, method: str) -> Iterator[int]:
        """The classes that have a method's name as a string or as a field, as a serializer has."""
        network = self._revision.network
        places = (place for place in self._strings_by_word.get(method, ()) if place[0].rpartition(".")[2] == method)
        for holder in (holder for _, path, line in places for holder in self.around(path, line)):
            # A migration names every field.
            if network.vertices[holder].label == "Class" and not any(network.incoming(holder, "STARTS")):
                yield holder
        for field in (each for each in network.named(method) if network.vertices[each].kind == "field"):
            owners = closure(network, field, "DEFINES", backwards=True)[:1]
            bases = (base for owner in owners for base in closure(network, owner, "INHERITS_FROM"))
            if any(self._serializers.search(network.vertices[base].qualified_name) for base in bases):
                yield from owners

    def making_instances(self, owner: int) -> list[int]:
        """All that names a class or a subclass. Empty if other code could have an instance too.

        A query gives models unnamed, and a statement at the top of a file may put a class in a registry.
        """
        network, found = self._revision.network, []
        classes = [owner, *closure(network, owner, *INHERITANCE, backwards=True)]
        if network.vertices[owner].label != "Class" or not network.ends("MAPS_TO").keys().isdisjoint(classes):
            return []
        for arc in (arc for each in classes for arc in network.incoming(each, "REFERENCES", "INSTANTIATES")):
            user = network.vertices[arc.source]
            is_outside_functions = user.label in ("Module", "Class") and self._revision.is_own(arc.source)
            lines = arc.lines if is_outside_functions else ()
            found += [holder for line in lines for holder in self.around(user.path or "", line)] or [arc.source]
        return [] if any(network.vertices[each].label == "Module" for each in found) else found

    def may_use(self, path: str, vertex: Vertex) -> bool:
        """Of a file that is not parsed, and has its name."""
        if path in self._revision.templates:
            return self._may_run_in(path, vertex)
        if vertex.language not in ("python", "javascript", "typescript") or not path.endswith(_CONFIGURATION):
            return True
        # Configuration names their code from its module down, as in `shop.tasks:clean`.
        holders = "|".join(map(re.escape, vertex.qualified_name.split(".")))
        name = re.escape(vertex.name)
        dotted = rf"\b(?:{holders})[.:]+{name}\b|(?<![\w.:]){name}[.:]\w"
        return bool(re.search(dotted, self._revision.sources.read(path)))

    def _may_run_in(self, template: str, vertex: Vertex) -> bool:
        """A bare name in a template is a variable, and the code that gives it its value refers to that."""
        if _SERVED_AS_IT_IS.search(vertex.path or "") and vertex.language == "javascript":
            return bool(self.driving_browsers)
        if vertex.language != "python" or template.endswith(".mustache"):
            return True
        if template not in self._run_by_templates:
            self._run_by_templates[template] = set(_NO_VARIABLE.findall(self._revision.code_in(template)))
        return vertex.name in self._run_by_templates[template]

    def reading(self, name: str, module: int) -> Iterator[int]:
        """The symbols of a file that may read a member of that name."""
        is_python = self._revision.vertex(module).language == "python"
        for number in with_contents(self._revision.network, [module]):
            text = "\n".join(self._revision.own_lines(number).values())
            if name in (_PYTHON_ATTRIBUTE.findall(_PYTHON_IMPORT.sub("", text)) if is_python else NAME.findall(text)):
                yield number

    def using_tag(self, names: Collection[str]) -> Iterator[int]:
        """The code that holds a template with one of these filters or tags, or renders one that is not stored."""
        written = rf"(?:\||\{{[{{%])\s*(?:{'|'.join(map(re.escape, names))})\b"
        return self._matching(re.compile(f"{written}|{_RENDERS_DATA}"), self._code.items())

    def rendering(self, template: str) -> list[int] | None:
        """Those that name a template, or another that includes it. None if a framework may pick one by itself."""
        templates, found = [template], []
        for path in templates:
            with_suffix = self._strings_by_word.get(path.rpartition(".")[2], ())
            places = [place for place in with_suffix if _fits(place[0], path)]
            # A string such as `%s.html` may name it, but does not show that anything does.
            vague = {place for place in places if _fits(place[0], f"-{splitext(path)[1]}")}
            if "/templates/admin/" in f"/{path}":
                found += self.visiting_admin
            elif all(place in vague or self.is_test(place[1]) for place in places):
                return None
            places = [place for place in places if place not in vague or self._is_near_rendering(*place[1:])]
            templates += sorted({at for _, at, _ in places if at not in self._revision.modules} - set(templates))
            found += [holder for _, at, line in places for holder in self.around(at, line)]
        return found

    @cached_property
    def starting_programs(self) -> list[int]:
        return list(self._matching(STARTS_A_PROGRAM, self._tests()))

    @cached_property
    def driving_browsers(self) -> list[int]:
        return list(self._matching(DRIVES_A_BROWSER, self._tests()))

    @cached_property
    def with_a_server(self) -> list[int]:
        return [*self._matching(LISTENS, self._tests()), *self.driving_browsers, *self.starting_programs]

    @cached_property
    def visiting_admin(self) -> list[int]:
        """Django's admin site has routes of its own, which are not indexed."""
        return [*self._matching(re.compile("admin", re.IGNORECASE), self._tests()), *self.requesting_anything]

    @cached_property
    def requesting_anything(self) -> list[int]:
        """The test code with a request that was not matched, which alone can reach a route that is not known."""
        files = (number for gap in self.unfollowed_requests for number in self._revision.in_file(gap.path))
        return [*files, *(number for gap in self._request_gaps for number in self.around(gap.path, gap.line))]

    @cached_property
    def dotted_strings(self) -> set[str]:
        """Outside tests, such as `shop.auth.Backend`."""
        texts = (text for path, text in self._code.items() if not self.is_test(path))
        return {name.replace(":", ".") for text in texts for name in DOTTED_STRING.findall(text)}

    @cached_property
    def unfollowed_requests(self) -> list[Gap]:
        """The test files that seem to send more requests than the graph has as edges or gaps."""
        network, matched = self._revision.network, Counter[str | None](gap.path for gap in self._request_gaps)
        for route in network.labelled("Route"):
            for arc in network.incoming(route, "REQUESTS"):
                matched[network.vertices[arc.source].path] += len(arc.lines)
        reason = "a test's request could not be matched to a route"
        unmatched = (path for path, text in self._tests() if count_requests(text) > matched[path])
        return [Gap("runtime_value", path, 0, reason, ("REQUESTS",)) for path in unmatched]

    @cached_property
    def followed_redirects(self) -> list[Gap]:
        """The test files whose requests may go on to other routes than those that they name."""
        if not any("redirect" in text.lower() for path, text in self._code.items() if not self.is_test(path)):
            return []
        paths = (path for path, text in self._tests() if FOLLOWS_A_REDIRECT.search(text))
        return [Gap("runtime_value", path, 0, "a test follows a redirect", ("REQUESTS",)) for path in paths]

    @cached_property
    def _request_gaps(self) -> list[Gap]:
        gaps = ProjectGaps(self._revision.reader, self._revision.project)
        return [gap for path, _ in self._tests() for gap in gaps.in_file(path) if gap.hides == ("REQUESTS",)]

    @cached_property
    def _serializers(self) -> re.Pattern[str]:
        """Their bases. Pydantic reads attributes only when it is told to."""
        has_pydantic = any("from_attributes" in text or "orm_mode" in text for text in self._code.values())
        return re.compile("serializ|schema|pydantic" if has_pydantic else "serializ|schema", re.IGNORECASE)

    def _is_near_rendering(self, path: str, line: int) -> bool:
        """Whether the code at a place, or what uses it, speaks of templates. A line of a template always does."""
        holders, network = self.around(path, line), self._revision.network
        users = (arc.source for holder in holders for arc in network.incoming(holder, "CALLS", "REFERENCES"))
        near = filter(self._revision.is_own, (*holders, *users))
        return not holders or any(_RENDERS.search(self._revision.text(number)) for number in near)

    def _matching(self, pattern: re.Pattern[str], texts: Iterable[tuple[str, str]]) -> Iterator[int]:
        for path, text in texts:
            for match in pattern.finditer(text):
                yield from self.around(path, text.count("\n", 0, match.start()) + 1)

    def around(self, path: str, line: int) -> list[int]:
        """A field, such as a view's `template_name`, comes with its class."""
        number = self._holders_in(path).get(line, self._revision.modules.get(path))
        if number is None:
            return []
        owner = self._revision.network.owner(number)
        return [number, owner] if owner is not None and self._revision.vertex(number).kind == "field" else [number]

    def _holders_in(self, path: str) -> dict[int, int]:
        """The innermost symbol of each line."""
        if path not in self._holders:
            vertices = {number: self._revision.vertex(number) for number in self._revision.in_file(path)}
            spans = {number: self._revision.span(each) for number, each in vertices.items() if each.label != "Module"}
            longest_first = sorted(spans, key=lambda number: -len(spans[number]))
            self._holders[path] = {line: number for number in longest_first for line in spans[number]}
        return self._holders[path]

    @cached_property
    def _strings_by_word(self) -> Mapping[str, list[tuple[str, str, int]]]:
        """The text, path and line of each string that has no spaces, in code and in templates."""
        revision, found = self._revision, defaultdict(list)
        for path, text in (*self._code.items(), *revision.reader.texts(revision.project, revision.templates)):
            for line, written in enumerate(text.split("\n"), 1):
                is_comment = path in self._code and written.lstrip().startswith(("# ", "// "))
                for _, string in () if is_comment else _STRING.findall(written):
                    for word in set(NAME.findall(string)):
                        found[word].append((string, path, line))
        return found

    @cached_property
    def _code(self) -> Mapping[str, str]:
        return dict(self._revision.reader.texts(self._revision.project, self._revision.modules))

    def _tests(self) -> Iterator[tuple[str, str]]:
        return ((path, text) for path, text in self._code.items() if self.is_test(path))

    def is_test(self, path: str) -> bool:
        return path in self._revision.modules and self._revision.vertex(self._revision.modules[path]).is_test


def _fits(written: str, path: str) -> bool:
    """Whether a string such as `mail/%s-body.html` may name a file."""
    return fnmatchcase(f"/{path}", "*/" + _PLACEHOLDER.sub("*", written).lstrip("./"))
