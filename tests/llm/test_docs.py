import re

from codewitness import __all__ as public_names
from tests.llm.server import writes
from tests.support import ROOT, write_tree

PAGE = ROOT / "docs/python.md"


def test_the_python_page_names_the_whole_interface():
    page = PAGE.read_text(encoding="utf-8")
    assert [name for name in public_names if not re.search(rf"`{name}\b", page)] == []


def test_the_examples_print_what_the_page_says(model_server, tmp_path, monkeypatch, capsys):
    write_tree(
        tmp_path, "--- my-app/auth.py\ndef validate_token(token): ...\ndef login(token):\n    validate_token(token)\n"
    )
    monkeypatch.chdir(tmp_path)
    for name, value in {"CODEWITNESS_HOME": str(tmp_path / "home"), **model_server.environment}.items():
        monkeypatch.setenv(name, value)
    model_server.script(*[writes("MATCH (c:Class) WHERE c.lines > 500 RETURN c.name")] * 2)
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert blocks
    for block in blocks:
        exec(block, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"^\s*#> (.*)$", block, re.MULTILINE)
