"""The files that are told by what they hold, or of which only a part is stored, from the scan to an answer."""

import json

import pytest

from codewitness import languages
from tests.languages.notebooks.test_notebooks import notebook
from tests.source.helpers import files_holding

BASE = {"token": "hunter2", "compilerOptions": {"paths": {"app/*": ["../web/*"]}}}
FILES = {
    "tools.py": "def clean(): ...\n",
    "SETUP.PY": "from tools import clean\nclean()\n",
    "look.ipynb": notebook("from tools import clean", "%cd ..\nclean()"),
    "broken.ipynb": "hunter2",
    "bin/nightly": "#!/usr/bin/env -S python3 -u\nfrom tools import clean\nclean()\n",
    "bin/deploy": "#!/bin/sh\necho hunter2\n",
    "bin/program": "\x7fELF\0\0\0\1\2",
    "TOKEN": "hunter2",
    "data.json": '{"token": "hunter2"}',
    "config/base.json": json.dumps(BASE),
    "web/tsconfig.json": '{"extends": "../config/base.json"}',
    "web/store.ts": "export function save() {}\n",
    "web/Page.vue": "<script setup lang='ts'>\nimport { save } from 'app/store'\nsave()\n</script>\n",
}


def test_notebooks_scripts_and_base_configs_are_read_and_nothing_else_of_them_is_kept(witness, settings, tmp_path):
    root = tmp_path / "lab"
    for path, text in FILES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    summary = witness.index(str(root))
    assert [entry.path for entry in summary.skipped] == ["broken.ipynb"]

    record = witness.ask("who calls clean?")
    rows = {row["path"]: row for row in record.rows}
    assert rows.keys() == {"SETUP.PY", "look.ipynb", "bin/nightly"}
    assert rows["look.ipynb"]["cells"] == ["cell 3, line 2"]
    assert [row["path"] for row in witness.ask("who calls save?").rows] == ["web/Page.vue"]
    assert not files_holding(settings.home, "hunter2")

    (root / "bin/nightly").write_text("#!/usr/bin/env node\nclean()\n")
    witness.index(str(root))
    assert {row["path"] for row in witness.ask("who calls clean?").rows} == {"SETUP.PY", "look.ipynb"}


@pytest.mark.parametrize(
    ("first_line", "dialect"),
    [
        ("#!/usr/bin/python3.12", "python"),
        ("#!/usr/bin/env -S uv run --script", "python"),
        ("#!/usr/bin/env node", "javascript"),
        ("#!/usr/bin/env -S deno run", "typescript"),
        ("#! /usr/bin/env ruby", "ruby"),
        ("#!/opt/python/bin/bash", None),
        ("python", None),
    ],
)
def test_the_first_line_settles_the_language_of_a_script(first_line, dialect):
    assert languages.dialect_of("bin/run", f"{first_line}\n") == dialect
