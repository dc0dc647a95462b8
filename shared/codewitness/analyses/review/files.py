"""Accounts for every changed file: by its symbols, by its dependencies, or by saying that it cannot be followed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from codewitness.analyses.review.findings import Finding
from codewitness.snapshot.comparison import Pair, Revision
from codewitness.snapshot.dependency_changes import Bump, bumps_in, declares_dependencies, normal
from codewitness.snapshot.gaps import ProjectGaps
from codewitness.snapshot.revisions import packages_of
from codewitness.source.comparing import OUTSIDE, ChangedFile
from codewitness.source.project_file import PROJECT_FILE

_DOCUMENT = re.compile(
    r"(docs?/.*|[^/]*|.*/README)\.(md|rst|adoc)|docs?/.*\.(png|jpe?g|gif|svg)"
    r"|(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES)(\.txt)?"
)


class Account:
    def __init__(self, pair: Pair, explained: Collection[str | None]) -> None:
        """`explained` are the files in which a symbol changed."""
        self._pair, self._old, self._new = pair, pair.old, pair.new
        self.findings: list[Finding] = []
        self.unfollowed: dict[str, str] = {}
        """Why, by path."""
        self.externals: dict[Revision, set[int]] = {pair.old: set(), pair.new: set()}
        """The outside names that a changed dependency supplies."""
        for path, changed in sorted(self._changed_files().items()):
            if path == OUTSIDE:
                self._give_up(path, changed, "files outside the project's folder changed")
            elif path in pair.stale:
                self._give_up(path, changed, "it was edited after it was indexed")
            elif declares_dependencies(path):
                self._follow_dependencies(path, changed)
            elif path in (self._old if changed.change == "removed" else self._new).modules:
                self._check_code(path, changed, is_explained=path in explained)
            elif path == PROJECT_FILE:
                self._note(path, changed, "it configures codewitness")
            elif _DOCUMENT.fullmatch(path) and not self._is_named_by_a_test(path):
                self._note(path, changed, "documentation")
            else:
                self._give_up(path, changed, self._new.sources.skipped.get(path, "no use of it is indexed"))

    def _changed_files(self) -> dict[str, ChangedFile]:
        """Git's list, and whatever else differs between the snapshots, as a file that git ignores may."""
        old, new = self._old.sources.files, self._new.sources.files
        files = {path: ChangedFile("altered") for path in self._pair.stale}
        for path, _ in old.items() ^ new.items():
            change = "added" if path not in old else "removed" if path not in new else "altered"
            files[path] = ChangedFile(change)
            if declares_dependencies(path):
                texts = ("\n".join(side.lines(path)) for side in (self._old, self._new))
                files[path] = ChangedFile(change, *texts)
        return files | (self._pair.files or {})

    def _check_code(self, path: str, changed: ChangedFile, *, is_explained: bool) -> None:
        gaps = ProjectGaps(self._new.reader, self._new.project).in_file(path)
        if any(gap.cause == "syntax_error" for gap in gaps):
            self._give_up(path, changed, "part of it could not be parsed")
        elif not is_explained:
            self._note(path, changed, "only its layout changed")

    def _follow_dependencies(self, path: str, changed: ChangedFile) -> None:
        bumps, is_all = bumps_in(path, changed.old_text, changed.new_text)
        unused = []
        for bump in bumps:
            self.findings.append(Finding.of_file(bump.change, self._new, path, bump.detail, bump.name))
            if not self._follow(bump) and bump.change != "added":
                unused.append(bump.name)
        if not is_all:
            self._give_up(path, changed, "more than its dependencies' versions changed")
        elif unused:
            self._give_up(path, changed, f"no code is seen to use {', '.join(unused[:5])}")

    def _follow(self, bump: Bump) -> bool:
        """Whether any code uses it. Only the old graph knows the names of a dependency that is no longer declared."""
        revision = self._old if bump.change == "removed" else self._new
        supplied = [number for name in bump.through for number in self._supplied[revision].get(name, ())]
        self.externals[revision].update(supplied)
        return bool(supplied)

    @cached_property
    def _supplied(self) -> dict[Revision, dict[str, list[int]]]:
        found: dict[Revision, dict[str, list[int]]] = {}
        for revision in (self._old, self._new):
            found[revision] = defaultdict(list)
            for node_id, package in packages_of(revision.reader, revision.project).items():
                if (number := revision.number(node_id)) is not None:
                    found[revision][normal(package)].append(number)
        return found

    def _is_named_by_a_test(self, path: str) -> bool:
        folder, name = path.partition("/")[0], path.rpartition("/")[2]
        signs = (name, f"*.{name.rpartition('.')[2]}", f'"{folder}"', f"'{folder}'", f'"{folder}/', f"'{folder}/")
        return any(sign in text for text in self._texts_of_tests for sign in signs)

    @cached_property
    def _texts_of_tests(self) -> list[str]:
        new = self._new
        paths = {path for path, module in new.modules.items() if new.vertex(module).is_test}
        return [text for _, text in new.reader.texts(new.project, paths)]

    def _note(self, path: str, changed: ChangedFile, detail: str) -> None:
        self.findings.append(Finding.of_file(changed.change, self._new, path, detail))

    def _give_up(self, path: str, changed: ChangedFile, reason: str) -> None:
        self.unfollowed[path] = reason
        self._note(path, changed, f"cannot be followed: {reason}")
