"""Finds the templates that code and other templates name. They are no nodes, so this goes by the stored text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, commonpath, dirname, join, normpath
from typing import TYPE_CHECKING, NamedTuple

from codewitness.languages.unread import is_template
from codewitness.snapshot.network import network_of

if TYPE_CHECKING:
    from codewitness.snapshot.reader import SnapshotReader

_ROOT = re.compile(r"(^|/)(templates?|tmpl|views?|Views|Shared|Pages|jsp)/$")
_QUOTED = re.compile(r"""["'`](?:~\{)?([~\w./-]+)(?: *::[^"']*)?\}?["'`]|\brender +:(\w+)""")
_UNQUOTED = re.compile(r"^\s*(?:extends|include) +([\w./-]+)|\{\{> *([\w./-]+)")
_RENDERS = re.compile(r"(?i:render|templ|tmpl|partial|layout)|[vV]iew(Name)?\(|VIEW|\.HTML\(")
_INCLUDES = re.compile(r"include|import|render|partial|:(replace|insert)|\{\{> |\{\{-? *template", re.IGNORECASE)
_EXTENDS = re.compile(r"extends|decorate|Layout *=")
_CONTROLLER = re.compile(r"(?:.*/)?controllers/(.*)_controller\.rb|(?:.*/)?(\w+)Controller\.cs")


class Mention(NamedTuple):
    path: str
    line: int
    how: str
    """`renders`, `includes` or `extends`."""
    template: str


class Templates:
    """Those of one project."""

    def __init__(self, reader: SnapshotReader, project: str) -> None:
        self._reader, self._project = reader, project
        self.paths = set(filter(is_template, reader.paths(project)))
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            self._by_stem[_stem(path)].append(path)

    def named(self, name: str) -> list[str]:
        """Those whose path ends so, perhaps but for its suffixes. Blade spells a path with dots."""
        for spelling in (name.lstrip("~./"), name.replace(".", "/")):
            # Rails leaves out the underscore of a partial.
            ending = re.compile(
                rf"(^|/){re.escape(join(dirname(spelling), ''))}_?{re.escape(basename(spelling))}(\.[\w.]+)?$"
            )
            if found := list(filter(ending.search, self._by_stem.get(_stem(spelling), ()))):
                return found
        return []

    def mentions_of(self, templates: list[str]) -> list[Mention]:
        stems = {_stem(each) for each in templates}
        texts = self._reader.texts(self._project, self._reader.paths(self._project))
        holding = [(path, text) for path, text in texts if any(stem in text for stem in stems)]
        return sorted({each for path, text in holding for each in self._read(path, text) if each.template in templates})

    def mentions_in(self, paths: Iterable[str]) -> list[Mention]:
        return sorted({each for found in self._reader.texts(self._project, set(paths)) for each in self._read(*found)})

    def _read(self, path: str, text: str) -> Iterator[Mention]:
        lines, in_template = text.split("\n"), path in self.paths
        for number, line in enumerate(lines, 1):
            matches = [*_QUOTED.finditer(line), *(_UNQUOTED.finditer(line) if in_template else ())]
            for name in (match[1] or match[2] for match in matches):
                before = lines[number - 2] if number > 1 and lines[number - 2].rstrip().endswith(("(", ",")) else ""
                how = _how_in_template(line) if in_template else _how_in_code(path, name, before + line)
                yield from (Mention(path, number, how, each) for each in (self._meant(name, path) if how else ()))
        yield from self._by_convention(path, lines)

    def _meant(self, name: str, path: str) -> list[str]:
        """Of namesakes: that beside the file or in its controller's folder, then under a root, then the nearest."""
        if not (found := self.named(name)):
            # It may be a library's.
            return [name] if is_template(name) and not name.startswith(("/", ".")) and _stem(name) else []
        homes = [normpath(join(dirname(path), dirname(name)))] if path in self.paths else [_views_of(path)]
        beside = [each for each in found if any(home and f"/{dirname(each)}".endswith(f"/{home}") for home in homes)]
        rooted = [each for each in found if _ROOT.search(each.rsplit("/", name.lstrip("~./").count("/") + 1)[0] + "/")]
        is_relative = name.startswith(".") or not path.endswith((".html", ".twig", ".j2"))
        best = (beside if is_relative else []) or rooted or beside or found
        nearness = [len(commonpath([path, each])) for each in best]
        return [each for each, near in zip(best, nearness, strict=True) if near == max(nearness)]

    def _by_convention(self, path: str, lines: list[str]) -> Iterator[Mention]:
        """An action of Rails or ASP.NET renders the view of its own name."""
        network, folder = network_of(self._reader), _views_of(path)
        for action in map(
            network.vertices.__getitem__, network.vertices.in_file(self._project, path) if folder else ()
        ):
            if action.kind == "method" and action.start_line:
                code = "\n".join(lines[action.start_line - 1 : action.end_line])
                if path.endswith(".rb") or re.search(r"\bView\((?!\"|nameof)", code):
                    views = self.named(f"{folder}/{action.name.removesuffix('Async')}")
                    own = (each for each in views if not basename(each).startswith("_"))
                    yield from (Mention(path, action.start_line, "renders", each) for each in own)


def templates_of(reader: SnapshotReader) -> dict[str, Templates]:
    """By project."""
    return {each.project: Templates(reader, each.project) for each in reader.snapshots}


def _stem(path: str) -> str:
    return basename(path).partition(".")[0].lstrip("_")


def _views_of(path: str) -> str:
    """The name of the folder with a controller's views."""
    found = _CONTROLLER.fullmatch(path)
    return found[1] or found[2] if found else ""


def _how_in_template(line: str) -> str:
    return "extends" if _EXTENDS.search(line) else "includes" if _INCLUDES.search(line) else ""


def _how_in_code(path: str, name: str, line: str) -> str:
    """A bare word, such as `login`, names a template only beside a word for rendering or as Spring's result."""
    is_file = is_template(name) and not name.startswith("/")
    is_result = path.endswith((".java", ".kt")) and re.search(rf'(return|=) +"{re.escape(name)}"', line)
    is_an_option = re.search(rf"""(title|status|url|pk|slug)['"]?\s*[:=]\s*['"`]{re.escape(name)}""", line)
    return "renders" if is_file or is_result or (_RENDERS.search(line) and not is_an_option) else ""
