"""Holds the manual to the code."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

import codewitness
from codewitness import SCHEMA, Record, Settings
from codewitness_api.app import create_app
from codewitness_cli.main import cli
from tests.cli.terminal import on_terminal
from tests.service.harness import COMMAND
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def rows(text):
    """Each table row's cells, by its first."""
    cells = [[cell.strip() for cell in line[1:-1].split("|")] for line in text.splitlines() if line.startswith("| ")]
    return {first: rest for first, *rest in cells}


def quoted(text):
    return {name.removesuffix("[]") for name in re.findall(r"`([^`]+)`", text)}


def test_every_setting_stands_with_its_default():
    documented = {name.strip("`").lower(): cells[0] for name, cells in rows(page("settings.md")).items()}
    assert documented.keys() - {"codewitness_…", "---"} == set(Settings.__struct_fields__)
    defaults = Settings().as_environment()
    for name in set(Settings.__struct_fields__) - {"home"}:
        default = defaults.get(f"CODEWITNESS_{name.upper()}", ",")
        assert documented[name].lower() == ("unset" if default == "," else f"`{default.lower()}`"), name


def test_the_schema_page_has_every_label_type_and_property():
    text = page("schema.md")
    table, shared = rows(text), quoted(text.partition("## Nodes")[0])
    assert table.keys() - {"Label", "Type", "---"} == {*SCHEMA.nodes, *SCHEMA.relationships}
    for label, node in SCHEMA.nodes.items():
        assert quoted(table[label][1]) <= node.properties.keys() <= quoted(table[label][1]) | shared
    for name, link in SCHEMA.relationships.items():
        sources, targets, properties, _ = table[name]
        assert {(a, b) for a in sources.split(", ") for b in targets.split(", ")} == link.endpoints
        assert quoted(properties) == link.properties.keys()


def test_every_route_record_field_command_and_public_name_is_documented(settings):
    paths = create_app(settings).extensions["openapi"]["paths"]
    routes = {f"`{method.upper()} {path}`" for path, operations in paths.items() for method in operations}
    assert routes == {first for first in rows(page("api.md")) if re.match("`[A-Z]+ /", first)}
    assert set(Record.__struct_fields__) <= quoted(" ".join(rows(page("api.md"))))
    assert set(cli.commands) == set(re.findall(r"`codewitness ([\w-]+)", " ".join(rows(page("cli.md")))))
    assert [name for name in codewitness.__all__ if name not in page("python.md")] == []
    assert all(getattr(codewitness, name) for name in codewitness.__all__)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [each.name for each in PAGES[1:] if f"docs/{each.name}" not in PAGES[0].read_text()] == []


def test_the_readmes_questions_are_answered_as_typed(settings):
    commands = re.findall(r"^uv run codewitness ((?:ask|search|cypher|analysis|audit) .+)", PAGES[0].read_text(), re.M)
    assert len(commands) >= 3
    for command in commands:
        arguments = shlex.split(command, comments=True)
        environment = os.environ | {"CODEWITNESS_HOME": str(settings.home)}
        done = subprocess.run([*COMMAND, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert re.search(r"\.(py|js):\d+|intact", done.stdout), done.stdout


def test_the_readmes_sample_is_what_its_first_command_shows(settings):
    command = re.search(r"^uv run codewitness (.+)", PAGES[0].read_text(), re.M)[1]
    sample = re.search(r"```text\n(.*?)```", PAGES[0].read_text(), re.S)[1]
    environment = os.environ | {"CODEWITNESS_HOME": str(settings.home)}
    assert sample in on_terminal([*COMMAND, *shlex.split(command)], 80, environment, ROOT)


def test_the_tutorial_prints_what_it_shows_to_one_who_tried_the_readme(witness, settings, tmp_path):
    witness.index(ROOT / "examples" / "bakery")
    blocks = "".join(re.findall(r"```console\n(.*?)```", page("tutorial.md"), re.S))
    commands, shown = zip(*(step.split("\n", 1) for step in re.split(r"^\$ ", blocks, flags=re.M)[1:]), strict=True)
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "examples", clone / "examples")
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    variables = {"CODEWITNESS_HOME": str(settings.home), "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    start = f'set -e; codewitness() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    script = start + "\necho NEXT STEP\n".join(commands)
    screen = on_terminal(["sh", "-c", script], 80, os.environ | variables, clone)
    for printed, expected in zip(screen.split("NEXT STEP"), shown, strict=True):
        lines = [" ".join(line.split()) for line in printed.splitlines()]
        for line in expected.splitlines():
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert any(re.fullmatch(pattern, each) for each in lines), f"{line}\n{printed}"
