"""The test files to run. Where the graph may lack a way from a test to a change, the set grows, up to all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import filterfalse
from posixpath import dirname

from codewitness.analyses.completeness import GapCheck
from codewitness.analyses.impact import outside_callers as outside
from codewitness.analyses.impact.finding_tests import is_test_case, towards_tests
from codewitness.analyses.review.hidden_users import HiddenUsers
from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.comparison import Revision
from codewitness.snapshot.traversal import with_contents

_TEST_FILE = re.compile(r"^tests?($|_)|[._-](test|spec)$|(Tests?|Spec)$")
_SAMPLES = re.compile(r"(docs?|examples?|samples?|demos?|benchmarks?)/")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_IN_BROWSERS = ("javascript", "typescript")
_PLACED_CAUSES = ("unresolved_calls", "unresolved_uses", "reflection", "runtime_value", "syntax_error", "callback")
"""Gaps that hide only what the code at their own place does."""


class Selection:
    def __init__(self, revision: Revision, edited: Iterable[int], users: Iterable[int], doubts: Iterable[str]) -> None:
        """`users` are known to depend on a change. Each of `doubts` is a reason to run every test."""
        self._revision, self._network = revision, revision.network
        self._towards_tests = towards_tests(self._network)
        self._reached: set[int] = set()
        self._waiting: list[int] = []
        self._suspects = set(edited)
        """Those whose own code changed, or may use what did in a way that has no edge."""
        self._run_on_loading: dict[int, set[int]] = {}
        """For reached code, the modules that run it when they are loaded."""
        self._loaded: set[int] = set()
        self._named: set[str] = set()
        self._earlier_files: set[str | None] = set()
        self.hidden = HiddenUsers(revision)
        self.reasons = list(doubts)
        """Why every test is chosen, if it is."""
        self.widened_by: dict[tuple[str, int], None] = {}
        """The path and line of each place from which the search went on without an edge."""
        self._add(users)
        for number in sorted(self._suspects):
            self._follow_edit(number)
        self._spread()

    @cached_property
    def every_file(self) -> set[str]:
        return set(filter(self._holds_tests, self._revision.modules))

    @property
    def files(self) -> list[str]:
        if self.reasons:
            return sorted(self.every_file)
        reached = map(self._revision.vertex, filter(self._revision.is_own, self._reached))
        paths = {vertex.path for vertex in reached if vertex.is_test}
        return sorted(self.every_file & (paths | self._earlier_files))

    def include(self, earlier: Selection) -> None:
        """What the base chose for the code that is gone, of which this revision knows nothing."""
        self._earlier_files.update(earlier.files)
        self.reasons += earlier.reasons
        self.widened_by |= earlier.widened_by

    def _holds_tests(self, path: str) -> bool:
        """A file may inherit all its tests, so its name counts too."""
        number = self._revision.modules[path]
        module = self._revision.vertex(number)
        if module.is_test and _TEST_FILE.search(module.name):
            return True
        if module.language in _IN_BROWSERS and any(self._network.incoming(number, "IMPORTS")):
            # A helper. Any tests that it declares run with those that import it.
            return False
        return any(is_test_case(self._network, each) for each in self._revision.in_file(path))

    def _add(self, numbers: Iterable[int]) -> None:
        fresh = sorted(set(numbers) - self._reached)
        self._reached.update(fresh)
        self._waiting += fresh

    def _follow_edit(self, number: int) -> None:
        vertex = self._revision.vertex(number)
        if vertex.label == "Module":
            self._add(outside.routes_of(self._network, with_contents(self._network, [number])))
        is_top_level = vertex.label in ("Module", "Variable") and vertex.kind != "field"
        if is_top_level and vertex.language == "python" and "settings" in (vertex.path or ""):
            self._doubt(number, "is among the settings, so a framework may read it")
        elif is_top_level and set(self._onward(number)) <= {number}:
            self._doubt(number, "is not seen to be used, so a framework may read it")

    def _spread(self) -> None:
        """Whatever holds a gap is taken to use what the gap may hide, and the search goes on from there."""
        seen: set[Gap] = set()
        while self._waiting:
            fresh = self._walk()
            if self.reasons:
                return
            for number in fresh:
                self._follow_mentions(number)
            for gap in sorted(self._gaps_into(fresh) - seen):
                seen.add(gap)
                self._follow_gap(gap)
            for number in list(filterfalse(self._only_wraps, self._run_on_loading)):
                self._load(sorted(self._run_on_loading.pop(number)))

    def _walk(self) -> list[int]:
        """Along edges from all that waits, until there is a reason to run every test. Gives the project's vertices."""
        fresh = []
        # Tests come last: they are many, and seldom hold such a reason.
        self._waiting.sort(key=lambda number: self._network.vertices[number].is_test)
        for number in filterfalse(self._is_private_to_a_test, self._waiting):
            if self.reasons:
                break
            onward = set(self._onward(number)) - {number}
            self._add(onward)
            if self._revision.is_own(number):
                fresh.append(number)
                self._check_for_outside_callers(number, onward)
        self._waiting = []
        return fresh

    def _is_private_to_a_test(self, number: int) -> bool:
        """Only that file's tests can run it, and they are chosen."""
        path = self._revision.vertex(number).path
        if path not in self.every_file or not self._revision.is_own(number):
            return False
        module = self._revision.modules[path or ""]
        # Go, Java and their like share names within a package without an import.
        needs_imports = self._revision.vertex(module).language in ("python", *_IN_BROWSERS)
        return needs_imports and not any(self._network.incoming(module, "IMPORTS"))

    def _onward(self, number: int) -> Iterator[int]:
        network = self._network
        for step in self._towards_tests(number):
            yield step.reached
            if outside.runs_on_loading(network, step) and self._revision.is_own(step.reached):
                module = self._revision.modules[network.vertices[step.reached].path or ""]
                self._run_on_loading.setdefault(number, set()).add(module)
        vertex, owner = network.vertices[number], network.owner(number)
        if vertex.label == "Module":
            yield from outside.loaders(self._revision, number)
        elif vertex.label == "External":
            yield from (arc.source for arc in network.incoming(number, "IMPORTS", "RAISES", "CATCHES"))
        elif owner is not None and outside.goes_with_its_owner(network, number, owner):
            yield owner

    def _only_wraps(self, number: int) -> bool:
        """Whether a decorator was reached only for the wrapper that it defines, which runs later."""
        network = self._network
        inner = self._reached.intersection(network.ends("DEFINES").get(number, ()))
        if network.vertices[number].label != "Function" or not inner or number in self._suspects:
            return False
        if not self._reached.isdisjoint(network.ends("CALLS", "INSTANTIATES").get(number, ())):
            return False
        return all(each not in network.ends("DEFINES") or self._only_wraps(each) for each in inner)

    def _load(self, modules: list[int]) -> None:
        """Follows modules that run changed code to all that load them, and then to whatever may load those."""
        pending = list(modules)
        for number in pending:
            if number not in self._loaded and self._revision.is_own(number):
                self._loaded.add(number)
                self._add([number])
                pending += (loaders := set(outside.loaders(self._revision, number)) - {number})
                if not loaders and not outside.is_a_program(self._network, number):
                    self._doubt(number, "runs it when it is loaded, and is not seen to be imported")

    def _check_for_outside_callers(self, number: int, onward: set[int]) -> None:
        network, vertex = self._network, self._revision.vertex(number)
        if vertex.label not in ("Class", "Function") or outside.is_a_program(network, number):
            return
        if vertex.qualified_name in self.hidden.dotted_strings:
            self._fall_back(vertex, f"{vertex.qualified_name} is named in a string, so a framework may run it")
        elif vertex.is_test:
            if not onward:
                self._doubt(number, "supports tests, and is not seen to be used")
        elif outside.is_for_templates(vertex):
            self._follow_tag(vertex)
        elif outside.may_be_registered(network, number, onward) and not outside.is_of_the_admin_site(network, number):
            self._doubt(number, "may be run by a framework or a command")

    def _follow_tag(self, tag: Vertex) -> None:
        """Its decorator may give it another name."""
        above = range(self._revision.span(tag).start, tag.start_line or 0)
        names = {tag.name, *_QUOTED_NAME.findall("".join(self._revision.line(tag.path or "", at) for at in above))}
        self._widen(tag.path or "", list(self.hidden.using_tag(names)))
        for project, gap in sorted(GapCheck(self._revision.reader).into_named(["CALLS"], names).found):
            if project == self._revision.project and gap.path in self._revision.templates:
                self._follow_gap(gap)

    def _follow_mentions(self, number: int) -> None:
        network, vertex = self._network, self._revision.vertex(number)
        if outside.is_a_program(network, number):
            self._widen(vertex.path or "", self.hidden.starting_programs)
            self._follow_name(vertex.path or "")
        elif outside.is_of_the_admin_site(network, number):
            self._widen(vertex.path or "", self.hidden.visiting_admin)
        elif vertex.kind == "method" and not vertex.is_test:
            self._add(self.hidden.listing(vertex.name))
        elif vertex.label == "Class":
            # A framework makes an instance for a request.
            self._add(outside.routes_of(network, self._revision.members(number)))

    def _gaps_into(self, numbers: list[int]) -> set[Gap]:
        vertices = {number: self._revision.vertex(number) for number in numbers}
        routes = {number for number, vertex in vertices.items() if vertex.label == "Route"}
        handlers = self._network.ends("HANDLES")
        views = {number for number, vertex in vertices.items() if vertex.kind == "function" and number in handlers}
        aside = {number for number, vertex in vertices.items() if self._is_aside(vertex.path)} - routes
        by_name = defaultdict(list)
        for vertex in vertices.values():
            by_name[vertex.name].append(vertex)
        gaps = {gap for gap in self._gaps_of(vertices.keys() - routes - views - aside) if self._may_run(gap, by_name)}
        # Other code runs a test's helper only once a test has handed it over, and a view only by its route.
        gaps.update(gap for gap in self._gaps_of(aside | views) if self._is_aside(gap.path))
        # A template that names a route only links to it.
        gaps.update(gap for gap in self._gaps_of(routes) if gap.path not in self._revision.templates)
        if any(vertices[number].name.startswith(("GET ", "ANY ")) for number in routes):
            gaps.update(self.hidden.followed_redirects)
        return gaps.union(self.hidden.unfollowed_requests if routes else ())

    def _may_run(self, gap: Gap, by_name: Mapping[str, list[Vertex]]) -> bool:
        if gap.path in self._revision.templates and gap.names[0] in by_name:
            return any(self.hidden.may_use(gap.path, each) for each in by_name[gap.names[0]])
        return not outside.is_a_closed_migration(self._revision, gap.path)

    def _is_aside(self, path: str | None) -> bool:
        return bool(path and (self.hidden.is_test(path) or _SAMPLES.match(path)))

    def _gaps_of(self, numbers: Collection[int]) -> Iterator[Gap]:
        found = GapCheck(self._revision.reader).into_walk(numbers).found
        # What a framework may run is followed by `_check_for_outside_callers`.
        return (gap for project, gap in found if project == self._revision.project and gap.cause != "implicit_calls")

    def _follow_gap(self, gap: Gap) -> None:
        holders = self.hidden.rendering(gap.path) if gap.path in self._revision.templates else self._holders(gap)
        if holders is None:
            self._fall_back(gap, f"{gap.path}: {gap.reason}")
        else:
            self._widen(gap.path, holders, gap.line)

    def _holders(self, gap: Gap) -> list[int] | None:
        module = self._revision.modules.get(gap.path)
        if module is None or gap.cause not in _PLACED_CAUSES:
            return None
        holder = self._revision.number(gap.holder)
        if holder is not None:
            return [holder]
        # Only the first line that mentions a name is known.
        if gap.cause == "unresolved_uses":
            return list(self.hidden.reading(gap.names[0], module))
        return with_contents(self._network, [module])

    def _doubt(self, number: int, clause: str) -> None:
        vertex = self._revision.vertex(number)
        path, name = vertex.path or "", vertex.path if vertex.label == "Module" else vertex.qualified_name
        if vertex.is_test and path in self.every_file:
            return
        is_plugin = "fixture" in vertex.decorators or vertex.name.startswith("pytest_")
        if vertex.is_test and vertex.language == "python" and (path.endswith("conftest.py") or not is_plugin):
            # Python's runners load no helper that is not named, or beside the tests.
            self._widen(path, self._tests_under(dirname(path)))
            self._follow_name(path)
            self._follow_name(dirname(path))
        else:
            self._fall_back(vertex, f"{name} {clause}")

    def _fall_back(self, place: Vertex | Gap, reason: str) -> None:
        """To all the tests that could run a file in a way that is not seen."""
        path = place.path or ""
        if samples := _SAMPLES.match(path):
            self._widen(path, self._tests_under(samples[1]))
            self._follow_name(samples[1])
        elif place.language in _IN_BROWSERS:
            self._widen(path, self._running_scripts)
        else:
            self.reasons.append(reason)

    def _follow_name(self, path: str) -> None:
        """To the code that names a file or folder. At the top of a file, that may be a framework's setting."""
        if path in self._named:
            return
        self._named.add(path)
        for number in self.hidden.naming(path):
            vertex = self._revision.vertex(number)
            self._add([number])
            if vertex.label == "Variable" and not any(self._network.incoming(number, "REFERENCES")):
                self._load([self._revision.modules[vertex.path or ""]])

    def _tests_under(self, folder: str) -> list[int]:
        return [self._revision.modules[path] for path in self.every_file if not folder or path.startswith(f"{folder}/")]

    @cached_property
    def _running_scripts(self) -> list[int]:
        """A test in another language runs JavaScript only by a request, a browser or a program that it starts."""
        revision = self._revision
        paths = [path for path, module in revision.modules.items() if revision.vertex(module).language in _IN_BROWSERS]
        scripts = [each for path in paths for each in revision.in_file(path)]
        browsing = [holder for gap in self.hidden.unfollowed_requests for holder in self._holders(gap) or ()]
        tests = [each for each in scripts if revision.vertex(each).path in self.every_file]
        return [*tests, *outside.routes_of(self._network, scripts), *browsing, *self.hidden.starting_programs]

    def _widen(self, path: str, users: Collection[int], line: int = 0) -> None:
        self.widened_by[path, line] = None
        self._suspects.update(users)
        self._add(users)
