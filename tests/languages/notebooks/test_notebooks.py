import json

import pytest

from codewitness.errors import InvalidInput
from codewitness.text.notebooks import as_script, place_of
from tests.resolve.helpers import build, edges

TOOLS = "def clean(): ...\n"


def notebook(*sources, language="python"):
    output = {"output_type": "stream", "text": ["hunter2"]}
    code = [{"cell_type": "code", "source": each.splitlines(keepends=True), "outputs": [output]} for each in sources]
    cells = [{"cell_type": "markdown", "source": "clean() hunter2"}, *code]
    return json.dumps({"nbformat": 4, "metadata": {"kernelspec": {"language": language}}, "cells": cells})


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("%matplotlib inline\n!echo it's (\\\n  long\nclean()", 4),
        ("if True:\n    !ls\nfiles = !ls\nclean?\npip install a==1\nclean()", 6),
        ("x = (1\n  % 2\n  != clean())", 3),
        ("%%time\nclean()", 2),
        ("%timeit -n 3 clean()", 1),
        ("x = %time clean()", 1),
        ("%%bash\nclean() {", None),
    ],
)
def test_magics_break_no_cell_and_a_call_is_placed_by_cell_and_line(cell, line):
    text = notebook("from tools import clean", cell)
    graph = build({"tools.py": TOOLS, "look.ipynb": text})
    lines = [at for edge in graph.edges if edge.label == "CALLS" for at in edge.properties["lines"]]
    assert [place_of(as_script(text), at) for at in lines] == ([(3, line)] if line else [])
    assert not [gap for gap in graph.gaps if gap.cause == "syntax_error"]


def test_a_notebook_or_script_hides_no_module_of_its_name():
    use = "from tools import clean\nclean()"
    graph = build({"tools.py": TOOLS, "tools.ipynb": notebook(use), "tools": f"#!/usr/bin/python3\n{use}"})
    calls = {(edge.source, edge.target) for edge in graph.edges if edge.label == "CALLS"}
    assert calls == {(f"Module:{path}", "Function:tools.py:clean") for path in ("tools", "tools.ipynb")}
    assert edges(graph, "IMPORTS") == {("tools", "tools")}


def test_only_code_is_kept():
    assert as_script(notebook("a = 1\r\n", "b = 2")) == "# %% cell 2\na = 1\n# %% cell 3\nb = 2\n"


@pytest.mark.parametrize(("text", "reason"), [("{", "not a notebook"), (notebook("x", language="R"), "language is R")])
def test_a_notebook_that_cannot_be_read_says_why(text, reason):
    with pytest.raises(InvalidInput, match=reason):
        as_script(text)
