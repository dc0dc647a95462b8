"""Lifts a Cypher query out of a model's reply."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

from codewitness.errors import InvalidInput

_REASONING_TAG = r"(?:think|thinking|reasoning)"
# A tag or fence beside a quote is text that the query looks for.
_REASONING_END = re.compile(rf"</{_REASONING_TAG}>(?!['\"])", re.IGNORECASE)
_REASONING_BLOCK = re.compile(rf"(?<!['\"])<({_REASONING_TAG})>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_FENCE = re.compile(
    r"(?P<mark>(?<!`)`{3,}+|(?<!~)~{3,}+)[ \t]*+"
    r"(?:(?P<tag>(?i:(?:open)?cypher|cql|neo4j))\b|(?!(?i:match|return)\b)[\w+-]*+(?=[ \t]*\n))?"
    r"(?P<body>.*?)(?:(?P=mark)[`~]*+(?!['\"])|\Z)",
    re.DOTALL,
)
_INLINE = re.compile(r"(?<!`)(`{1,2})(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
# Writes count as Cypher here, so that the gate sees the whole statement and refuses it.
_WRITES = r"CREATE|MERGE|DELETE|DETACH|SET|REMOVE|DROP|FOREACH|LOAD"
_OPENERS = rf"OPTIONAL|MATCH|WITH|UNWIND|CALL|RETURN|USE|SHOW|EXPLAIN|PROFILE|{_WRITES}"
_CONTINUERS = rf"{_OPENERS}|WHERE|AND|OR|XOR|NOT|ORDER BY|SKIP|LIMIT|UNION|YIELD"
# In any case but capitals, a keyword may be an English word that opens a sentence.
_START = re.compile(
    rf"(?:{_OPENERS})[\s({{]"
    r"|(?i:(?:optional\s+)?(?:match|create|merge)\s*(?:\w+\s*=\s*\w*)?\(|call\s*\{|unwind\s+[\[$])"
    r"|(?:return|with|unwind|call)\s"
)
_CONTINUATION = re.compile(rf"(?:{_CONTINUERS}|{_CONTINUERS.lower()})\b|[(){{}}\[\]<,]|-[\[-]|//")
_LEADING_COMMENTS = re.compile(r"(?:\s*//[^\n]*)*+\s*")
_LABEL = re.compile(r"(?:cypher(?: query)?|query|answer)\s*:\s*", re.IGNORECASE)
_SENTENCE = re.compile(r"[A-Z][a-z']+[,:]? [A-Za-z`][^\n]*[.:!?]$")


def extract_cypher(text: str) -> str:
    """The query in a model's reply, with reasoning blocks left out.

    It takes the first that it finds of: a fence tagged as Cypher, any fence that looks like Cypher, inline backticks,
    lines that start with a clause, the whole text. Nothing is validated.
    """
    if not isinstance(text, str):
        raise InvalidInput(f"The reply must be text, not {type(text).__name__}. A reply of tool calls may have none.")
    return find_query(text) or _tidy(strip_reasoning(text))


def find_query(text: str) -> str | None:
    """As `extract_cypher`, but None where nothing looks like a query."""
    reply = strip_reasoning(text)
    return next(filter(None, map(_tidy, _candidates(reply))), None)


def has_closed_fence(text: str) -> bool:
    """Whether the query lies in a fence that was closed, and so is whole even if the reply is not."""
    query = find_query(text)
    return any(_tidy(match["body"]) == query and match.end("body") < match.end() for match in _FENCE.finditer(text))


def strip_reasoning(text: str) -> str:
    """Drop `<think>` blocks, and all before a lone `</think>`, whose opening tag was part of the chat template."""
    text = _REASONING_BLOCK.sub("", re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff"))
    return _REASONING_END.split(text)[-1].strip()


def _candidates(reply: str) -> Iterator[str]:
    fences = list(_FENCE.finditer(reply))
    yield from (fence["body"] for fence in fences if fence["tag"])
    yield from (fence["body"] for fence in fences if _starts_query(fence["body"]))
    prose = _FENCE.sub("\n\n", reply)
    for _, span in _INLINE.findall(prose):
        # A clause quoted in an explanation, such as `RETURN f.name`, is not the query.
        if _starts_query(span) and (re.search(r"(?i)\s(?:RETURN|DELETE|SET)\s", span) or not _clause_lines(prose)):
            yield span
    yield _clause_lines(prose)


def _starts_query(text: str) -> bool:
    return bool(_START.match(_LEADING_COMMENTS.sub("", text, count=1)))


def _clause_lines(prose: str) -> str:
    """From the first line that opens a query, up to where the prose resumes."""
    taken: list[str] = []
    for line in prose.split("\n"):
        bare = line.strip()
        if not taken:
            opening = bare[label.end() :] if (label := _LABEL.match(bare)) else bare
            if _START.match(opening + " "):
                taken.append(opening)
        elif bare and not _CONTINUATION.match(bare) and (taken[-1].strip()[-1:] in ("", ";") or _SENTENCE.match(bare)):
            break
        else:
            taken.append(line)
    return "\n".join(taken)


def _tidy(query: str) -> str:
    return textwrap.dedent(query).strip().removesuffix(";").rstrip()
