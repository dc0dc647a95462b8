import pytest

from codewitness import InvalidInput
from codewitness.llm.extraction import extract_cypher

Q = "MATCH (f:Function) RETURN f.name"
OTHER = "MATCH (c:Class) RETURN c"
LINES = "MATCH (f:Function)\nWHERE f.is_test\n  AND f.lines > 3\nRETURN f.name,\n  f.path"

CASES = {
    "a tagged fence beats an earlier plain one": (f"```\n{OTHER}\n```\n```cypher\n{Q}\n```", Q),
    "a tag in capitals": (f"```Cypher\n{Q};\n```", Q),
    "a fence on one line": (f"Try ```cypher {Q}``` now", Q),
    "an untagged fence on one line": (f"```{Q}```", Q),
    "a clause on the line of the fence": ("```MATCH\n(f) RETURN f```", "MATCH\n(f) RETURN f"),
    "tildes": (f"~~~cypher\n{Q}\n~~~", Q),
    "a fence never closed": (f"```cypher\n{Q}", Q),
    "another language is passed over": (f"```python\nprint(1)\n```\n```sql\n{Q}\n```", Q),
    "a fence that opens with a comment": (f"```\n// all\n{Q}\n```", f"// all\n{Q}"),
    "a fence beats inline backticks": (f"Not `{OTHER}` but\n```\n{Q}\n```", Q),
    "an indented fence with CRLF": (
        "1. Run:\r\n   ```cypher\r\n   MATCH (f)\r\n   RETURN f\r\n   ```",
        "MATCH (f)\nRETURN f",
    ),
    "inline backticks": (f"For `pay`, use `{Q}`.", Q),
    "inline backticks beat lines": (f"{OTHER}\nOr better, `{Q}`.", Q),
    "a quoted clause is no query": (f"{Q}\n\nHere `RETURN f.name` gives the name.", Q),
    "quoted names stay in the query": ("MATCH (f:`Function`) RETURN f.name AS `a b`",) * 2,
    "lines between prose": (f"With pleasure.\nMatch these:\n{LINES}\nThis returns the tests.", LINES),
    "a blank line inside": ("MATCH (f)\n\nRETURN f\n\nhope that helps", "MATCH (f)\n\nRETURN f"),
    "a label before the query": (f"Cypher: {Q}", Q),
    "lower case": ("Sure!\nmatch (f) return f", "match (f) return f"),
    "a write is kept for the gate": ("Here:\nMATCH (f)\nDETACH DELETE f", "MATCH (f)\nDETACH DELETE f"),
    "so is a second statement": (f"{Q};\nDROP INDEX x", f"{Q};\nDROP INDEX x"),
    "the whole text": ("  no query here ", "no query here"),
    "reasoning": (f"<think>```cypher\n{OTHER}\n```</think>\n{Q}", Q),
    "reasoning with no opening tag": (f"Maybe `{OTHER}`?</think>{Q}", Q),
    "reasoning that never ended": (f"<think>```cypher\n{OTHER}\n```", ""),
    "tags that the query looks for": ("MATCH (f) WHERE f.docstring IN ['<think>', '</think>'] RETURN f",) * 2,
    "a fence that the query looks for": ("```cypher\nRETURN '```' AS mark\n```", "RETURN '```' AS mark"),
    "nothing": ("", ""),
}


@pytest.mark.parametrize(("reply", "expected"), CASES.values(), ids=CASES)
def test_the_query_is_lifted_from_a_reply(reply, expected):
    assert extract_cypher(reply) == expected


def test_a_reply_with_no_text_is_refused():
    with pytest.raises(InvalidInput, match="must be text"):
        extract_cypher(None)
