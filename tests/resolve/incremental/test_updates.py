"""An update equals a fresh index, and links no more files than it must."""

import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness.indexing import linking
from codewitness.resolve.incremental.state import State
from tests.resolve.helpers import build, edges
from tests.resolve.incremental.helpers import update
from tests.resolve.incremental.projects import PROJECTS
from tests.resolve.samples import PROJECT

WORDS = ["Bolt", "Nut", "turn", "mate", "make", "spare", "build", "part", "self", "this", "bench", "other"]


@pytest.mark.parametrize(
    ("path", "old", "new", "relinked"),
    [
        ("shop/maker.py", "from", "from", []),
        ("shop/maker.py", "from", "\n\nfrom", ["shop/maker.py"]),
        ("shop/maker.py", "print(part)", "part.turn()", ["shop/maker.py"]),
        ("shop/maker.py", "def spare", "def added(): ...\ndef spare", ["shop/maker.py"]),
        ("shop/bench.py", "shop.build(1)", "shop.Nut()", ["conftest.py", "shop/bench.py", "test_use.py"]),
        ("shop/maker.py", "return part\n", "return part or None\n", ["shop/maker.py"]),
        ("alone.py", "idle", "Bolt", ["alone.py"]),
        ("web/parts.ts", "console.log(part)", "part.turn()", ["web/parts.ts"]),
    ],
)
def test_only_the_files_that_an_edit_can_affect_are_linked_again(path, old, new, relinked):
    edited = PROJECT | {path: PROJECT[path].replace(old, new, 1)}
    linked = update(edited, update(PROJECT).state)
    assert linked.relinked == relinked
    assert linked.graph == build(edited)


def test_a_new_argument_rebinds_the_calls_of_a_file_that_is_not_linked_again():
    files = PROJECT | {"job.py": "import shop.tools\nclass Screw:\n    def turn(self): ...\n"}
    edited = files | {"job.py": files["job.py"] + "shop.tools.tighten(Screw(), None)\n"}
    linked = update(edited, update(files).state)
    assert linked.relinked == ["job.py"]
    assert ("shop.tools.tighten", "job.Screw.turn") in edges(linked.graph, "CALLS")
    assert update(files, linked.state).graph == build(files)


def test_without_the_old_facts_or_a_state_all_of_a_language_is_linked_again():
    edited, state = PROJECT | {"shop/bench.py": "x = 1"}, update(PROJECT).state
    python = sorted(path for path in PROJECT if path.endswith(".py"))
    assert update(edited, state, earlier=lambda key: None).relinked == python
    assert update(edited, state._replace(rest=b"damaged")).relinked == sorted(PROJECT)


def test_the_linked_files_are_encoded_again_only_when_many_have_changed():
    files = {f"part{number}.py": f"def old{number}(): ..." for number in range(20)}
    first = update(files).state
    second = update(edited := files | {"part0.py": ""}, first).state
    assert second.base is first.base
    assert update(edited, second).relinked == []
    assert State(second).encode(afresh=True).base == update(edited).state.base
    third = update(edited := edited | {"part1.py": "", "part2.py": ""}, second).state
    assert third.base != first.base
    assert update(edited, third._replace(base=first.base)).relinked == sorted(files)


def test_a_state_that_is_written_afresh_names_no_removed_file():
    files = {f"part{number}.py": f"def run{number}(): ..." for number in range(20)}
    secret = files | {"part0.py": "import prototype\nprototype.run()", "prototype.py": "def run(): ..."}
    state = State(update(files, update(secret).state).state).encode(afresh=True)
    assert b"prototype" not in state.base + state.rest
    assert update(secret, state).graph == update(secret).graph
    edited = secret | {"prototype.py": "def walk(): ..."}
    patched = State(update(secret | {"part1.py": ""}, update(secret).state).state).encode(afresh=True)
    assert update(edited, patched).graph == update(edited).graph


NEXT = {"app/page/route.ts": "export function GET() {}", "app/page/data.ts": "export const rows = []"}
CSPROJ = '<Project><ItemGroup><PackageReference Include="NAME" /></ItemGroup></Project>'


@pytest.mark.parametrize(
    ("language", "path", "before", "after", "relinked"),
    [
        ("python", "pyproject.toml", "", '[project]\ndependencies = ["flask"]', []),
        ("python", "web/pyproject.toml", None, "", ...),
        ("typescript", "package.json", "{}", '{"dependencies": {"express": "4"}}', []),
        ("typescript", "package.json", "{}", '{"dependencies": {"next": "15"}}', ["app/page/route.ts"]),
        ("typescript", "package.json", "{}", '{"name": "shop"}', ...),
        ("go", "go.mod", "module shop", "module shop\nrequire example.com/tools v1.0.0", []),
        ("go", "go.mod", "module shop", "module store", ...),
        ("java", "pom.xml", "<project/>", "<project><artifactId>shop</artifactId></project>", []),
        ("csharp", "Shop/Shop.csproj", CSPROJ, CSPROJ.replace("NAME", "Dapper"), []),
        ("csharp", "Shop/Shop.csproj", CSPROJ, CSPROJ.replace("NAME", "xunit"), ...),
        ("rust", "Cargo.toml", '[package]\nname = "shop"', '[package]\nname = "shop"\n[dependencies]\nlog = "1"', []),
        ("rust", "Cargo.toml", '[package]\nname = "shop"', '[package]\nname = "store"', ...),
    ],
)
def test_a_manifest_links_again_only_the_files_that_it_affects(language, path, before, after, relinked):
    files = PROJECTS[language].files | NEXT
    earlier = update(files if before is None else files | {path: before})
    linked = update(files | {path: after}, earlier.state)
    assert linked.graph == update(files | {path: after}).graph
    assert relinked in (..., linked.relinked)


@pytest.mark.parametrize(
    ("language", "path", "added", "relinked"),
    [
        ("python", "shop/new.py", "from shop.maker import make\ndef spare(): make()", []),
        ("python", "shop/kit/parts.py", "class Nut: ...", ["shop/kit/box.py", "use.py"]),
        ("python", "web/more.py", "urlpatterns = []", ["web/urls.py"]),
        ("python", "shop/maker.py", "import os\ndef added(): ...", []),
        ("typescript", "web/new.ts", "import make from './parts'\nexport default class Bolt {}", []),
        ("typescript", "web/tools.ts", "export function added() {}", ["web/index.ts"]),
        ("typescript", "web/index.ts", "export * from './main'", []),
        ("go", "parts/turn.go", "func Added() { Make() }", []),
        ("go", "parts/new.go", "package parts\nfunc Added() {}", ["bench/bench.go"]),
        ("go", "other/new.go", 'package other\nimport "os"\nfunc Make() {}', ["main.go"]),
        ("java", "shop/parts/Added.java", "package shop.parts;\nimport shop.bench.Bench;\nclass Added {}", []),
        ("csharp", "Shop/Added.cs", "using System.Text;\nnamespace Shop.Parts;\nclass Added {}", ["Shop/Program.cs"]),
        ("rust", "src/maker.rs", "use std::fmt;\npub fn added() { make(); }", []),
        ("rust", "src/tools.rs", "pub fn make() {}", ["src/lib.rs", "src/maker.rs"]),
    ],
)
def test_an_addition_links_again_only_its_file_and_those_that_sought_it(language, path, added, relinked):
    files = PROJECTS[language].files
    edited = files | {path: files.get(path, "") + added}
    linked, fresh = update(edited, update(files).state), update(edited)
    assert linked.relinked == sorted([path, *relinked])
    assert linked.graph == fresh.graph
    undone = update(files, linked.state)
    assert undone.relinked == sorted(files.keys() & linked.relinked)
    assert undone.graph == update(files).graph


@pytest.mark.parametrize(
    ("language", "path", "text"),
    [
        ("python", "requirements.txt", "django>=VERSION,<6\n"),
        ("typescript", "package.json", '{"version": "VERSION", "dependencies": {"express": "^VERSION"}}'),
        ("go", "go.mod", "module shop\nrequire example.com/tools vVERSION\n"),
        ("rust", "Cargo.toml", '[package]\nname = "shop"\n[dependencies]\nserde = "VERSION"\n'),
    ],
)
def test_a_new_minor_version_of_a_dependency_links_no_file_again(language, path, text):
    before, after = (PROJECTS[language].files | {path: text.replace("VERSION", each)} for each in ("4.2.1", "4.3.0"))
    earlier = update(before)
    linked = update(after, earlier.state)
    assert linked.relinked == []
    assert earlier.graph != linked.graph == update(after).graph


@pytest.mark.parametrize(
    ("language", "path", "text", "unreadable"),
    [
        ("python", "shop/new.py", "def added(): ...", ["use.py", "shop/maker.py", "web/urls.py"]),
        ("typescript", "web/new.ts", "export function added() {}", ["web/main.ts", "web/routes.ts", "web/use.js"]),
        ("go", "parts/new.go", "package parts\nfunc Added() {}", ["main.go"]),
        ("go", "other/new.go", "package other\ntype E int\nfunc (E) Error() string", ["main.go", "parts/turn.go"]),
        ("java", "shop/parts/Added.java", "package shop.parts;\nclass Added {}", ["shop/Use.java", "shop/Idle.java"]),
        ("csharp", "Yard/Added.cs", "namespace Yard;\nclass Added {}", ["Yard/Idle.cs"]),
        (
            "csharp",
            "Yard/A.cs",
            '[Route("[controller]")] class AController { [HttpGet] public void B() {} }',
            ["Yard/Idle.cs"],
        ),
    ],
)
def test_an_added_file_does_not_make_the_others_be_read(language, path, text, unreadable):
    files = {"Yard/Idle.cs": "namespace Yard;\nclass Idle {}"} | PROJECTS[language].files
    added = files | {path: text}
    assert update(added, update(files).state, unreadable=unreadable).graph == update(added).graph


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(sorted(PROJECT)), st.integers(0, 99), st.sampled_from(WORDS)), max_size=4))
def test_any_edits_give_the_graph_of_a_fresh_index(edits):
    files, state = dict(PROJECT), update(PROJECT).state
    for path, place, word in edits:
        text = files[path]
        found = list(re.finditer("|".join([*WORDS, "idle"]), text))
        start, end = found[place % len(found)].span() if found else (0, 0)
        files[path] = text[:start] + word + text[end:]
        linked = update(files, state)
        state = linked.state
        assert linked.graph == update(files).graph


def helpers_of(count):
    def link(share):
        paths, encoded = share.paths, msgspec.msgpack.encode(share)
        runs = filter(None, (paths[first::count] for first in range(count)))
        return [msgspec.msgpack.encode(linking.open_share(encoded).link(run)) for run in runs]

    return link


@pytest.mark.parametrize("count", [0, 2, 20])
def test_helpers_change_neither_the_graph_nor_the_next_update(count):
    shared, alone = update(PROJECT, helpers=helpers_of(count)), update(PROJECT)
    assert (shared.graph, *shared[1:]) == (alone.graph, *alone[1:])


@pytest.mark.parametrize("language", PROJECTS)
def test_each_file_can_be_linked_by_a_helper_of_its_own(language):
    files = PROJECTS[language].files
    assert update(files, helpers=helpers_of(20)).graph == update(files).graph


@pytest.mark.parametrize("helpers", [None, helpers_of(2)])
def test_a_change_that_spreads_far_spares_the_files_that_cannot_see_it(helpers):
    files = {}
    for service in ("shop", "bank"):
        files[f"{service}/part0.py"] = "class Part0:\n    def turn(self): ...\n"
        for at in range(1, 30):
            below = f"from {service}.part{at - 1} import Part{at - 1}\n"
            files[f"{service}/part{at}.py"] = f"{below}class Part{at}(Part{at - 1}): ...\nPart{at}().spin()\n"
    edited = files | {"shop/part0.py": files["shop/part0.py"].replace("turn", "spin")}
    linked = update(edited, update(files).state, helpers=helpers)
    assert linked.relinked == sorted(path for path in files if path.startswith("shop/"))
    assert linked.graph == update(edited).graph
    assert update(files, linked.state).graph == update(files).graph
