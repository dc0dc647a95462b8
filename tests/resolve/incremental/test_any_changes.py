"""Whatever is added, deleted, moved or renamed, an update equals a fresh index, ports and gaps included."""

import re
from random import Random

import pytest

from codewitness import languages
from codewitness.resolve.incremental import invalidation
from tests.resolve.incremental.helpers import update
from tests.resolve.incremental.projects import PROJECTS

NAMES = [["Bolt", "Nut", "Spare", "Part", "Bench"], ["make", "build", "spare", "turn"], ["Make", "Build", "Turn"]]
NAMES += [["parts", "tools", "bench", "maker"], ["Parts", "Tools"]]


class Editor:
    """Each of its changes is made to a random place."""

    def __init__(self, project, seed):
        self.random, self.original = Random(seed), project.files
        self.files = dict(project.files)
        self.paths = [*filter(languages.dialect_of, project.files), *project.other_paths]

    def change(self):
        changes = [self.add_file, self.delete_file, self.rename_file, self.restore_file]
        changes += [self.add_line, self.delete_line, self.move_line, self.rename_once, self.rename_in_file]
        self.random.choice(changes)(self._some_file())

    def _some_file(self):
        return self.random.choice([path for path in self.paths if path in self.files])

    def add_file(self, path):
        self.files[self.random.choice(self.paths)] = self.files[path]

    def delete_file(self, path):
        if sum(each in self.files for each in self.paths) > 1:
            del self.files[path]

    def rename_file(self, path):
        self.files[self.random.choice(self.paths)] = self.files.pop(path)

    def restore_file(self, _):
        changed = [path for path, text in self.original.items() if self.files.get(path) != text]
        self.files.update({path: self.original[path] for path in self.random.sample(changed, len(changed[:1]))})

    def add_line(self, path):
        self.files[path] += self.random.choice(self.files[self._some_file()].splitlines(keepends=True) or [""])

    def delete_line(self, path):
        lines = self.files[path].splitlines(keepends=True) or [""]
        deleted = lines.pop(self.random.randrange(len(lines)))
        self.files[path] = "".join(lines)
        return deleted

    def move_line(self, path):
        line = self.delete_line(path)
        self.files[self._some_file()] += line

    def rename_once(self, path):
        names, text = self.random.choice(NAMES), self.files[path]
        if found := list(re.finditer("|".join(names), text)):
            start, end = self.random.choice(found).span()
            self.files[path] = text[:start] + self.random.choice(names) + text[end:]

    def rename_in_file(self, path):
        self.files[path] = self.files[path].replace(*self.random.sample(self.random.choice(NAMES), 2))


def check_changes(project, seed):
    editor, state = Editor(project, seed), update(project.files).state
    for _ in range(4):
        for _ in range(editor.random.choice([1, 1, 2])):
            editor.change()
        linked = update(editor.files, state)
        assert linked.graph == update(editor.files).graph, f"seed {seed}"
        loose = linked.packed.loose
        assert {edge.source for edge in loose.edges} <= {node.id for node in loose.nodes}
        state = linked.state


@pytest.mark.parametrize("language", PROJECTS)
def test_any_changes_give_the_graph_of_a_fresh_index(language):
    for seed in range(25):
        check_changes(PROJECTS[language], seed)


@pytest.mark.parametrize("language", PROJECTS)
def test_so_do_changes_that_spread_too_far_to_be_followed(language, monkeypatch):
    monkeypatch.setattr(invalidation, "is_few", lambda count, total: False)
    for seed in range(25, 35):
        check_changes(PROJECTS[language], seed)
