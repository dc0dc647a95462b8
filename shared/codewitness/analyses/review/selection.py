"""The test files to run. Where the graph may lack a way from a test to a change, the set grows, up to all of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import filterfalse
from posixpath import dirname

from codewitness.analyses.impact import outside_callers as outside
from codewitness.analyses.impact.finding_tests import is_test_case, towards_tests
from codewitness.analyses.review.hidden_users import HiddenUsers
from codewitness.analyses.review.relevant_gaps import SAMPLES, RelevantGaps
from codewitness.graph.gaps import Gap
from codewitness.graph.vertices import Vertex
from codewitness.snapshot.comparison import Revision
from codewitness.snapshot.traversal import with_contents

_TEST_FILE = re.compile(r"^tests?($|_)|[._-](test|spec)$|(Tests?|Spec)$")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_IN_BROWSERS = ("javascript", "typescript")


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
        self._gaps = RelevantGaps(revision, self.hidden)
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
            routes = [each for each in map(self._revision.vertex, fresh) if each.label == "Route"]
            for gap in sorted(self._gaps.into(fresh, self._follow_instances(fresh)) - seen):
                if self._gaps.is_sent_by_their_server(gap, routes):
                    self._widen(gap.path, self.hidden.with_a_server, gap.line)
                else:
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
            if outside.runs_on_loading(network, step):
                self._note_loading(number, step.reached)
        vertex, owner = network.vertices[number], network.owner(number)
        for user in outside.handing_over_on_loading(self._revision, number) if vertex.kind == "constructor" else ():
            self._note_loading(number, user)
        if vertex.label == "Module":
            yield from outside.loaders(self._revision, number)
        elif vertex.label == "External":
            yield from (arc.source for arc in network.incoming(number, "IMPORTS", "RAISES", "CATCHES"))
        elif owner is not None and outside.goes_with_its_owner(network, number, owner):
            yield owner

    def _note_loading(self, number: int, user: int) -> None:
        if self._revision.is_own(user):
            module = self._revision.modules[self._revision.vertex(user).path or ""]
            self._run_on_loading.setdefault(number, set()).add(module)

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
                is_unexplained = not loaders and not outside.is_a_program(self._network, number)
                if is_unexplained or self.hidden.may_be_loaded(number):
                    self._doubt(number, "runs it when it is loaded, and a framework may load it")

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
        for gap in self._gaps.in_templates(names):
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

    def _follow_instances(self, numbers: list[int]) -> set[int]:
        """A method needs an instance, so its class's users may be followed in place of its name. Gives such methods."""
        methods = defaultdict(set)
        for number in numbers:
            owner = self._network.owner(number)
            if self._revision.vertex(number).kind == "method" and owner is not None and owner in self._reached:
                methods[owner].add(number)
        followed = set()
        for owner, own in methods.items():
            if users := self.hidden.making_instances(owner):
                self._add(users)
                followed |= own
        return followed

    def _follow_gap(self, gap: Gap) -> None:
        holders = self._gaps.holders(gap)
        if holders is None:
            self._fall_back(gap, f"{gap.path}: {gap.reason}")
        else:
            self._widen(gap.path, holders, gap.line)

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
        if samples := SAMPLES.match(path):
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
        from_outside = [*self.hidden.driving_browsers, *self.hidden.starting_programs]
        from_outside += (each for gap in self.hidden.unfollowed_requests for each in revision.in_file(gap.path))
        tests = [each for each in scripts if revision.vertex(each).path in self.every_file]
        return [*tests, *outside.routes_of(self._network, scripts), *from_outside]

    def _widen(self, path: str, users: Collection[int], line: int = 0) -> None:
        self.widened_by[path, line] = None
        self._suspects.update(users)
        self._add(users)
