"""Finds the names, paths, numbers and citations in a model's prose that its sources do not hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from codewitness.answer import Evidence, Row

_LINES = r"(?::L?|#L|`?,? \(?(?:at |on )?lines? )(?P<start>\d{1,9})(?:[-\u2013]L?(?P<end>\d{1,9}))?"
_ANY_PATH = r"[\w@./-]*\w\.[A-Za-z]\w*"
_TOKEN = re.compile(r"\w+(?:(?:[./]|::)\w+)*")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d,])")
_LINE_NUMBERS = re.compile(r"\blines? \d+(?:(?:[-\u2013]|, |,? and | to )\d+)*")
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,3}[.)] ", re.MULTILINE)
_CODE_SPAN = re.compile(r"`([^`\n]+)`|\*\*([\w.]+)\*\*|[\"\u201c]([\w.]+)[\"\u201d]|(\w+)\(\)")
_CODE_SHAPE = re.compile(r"[_./:]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d")
_CAPITALISED = re.compile(r"(?<=[\w,`] )[A-Z]\w+")
# A bare word that stands where a name would: "is called by checkout and refund."
_LISTED_WORD = re.compile(r"(?:\bcalls|\bimports|\bby|\band|,) (\w+)(?=[.;](?!\w)|$| \(| and\b| in \S+\.\w)")
_ORDINARY = frozenset(
    """e.g i.e and/or etc others more it itself them both all none nothing too respectively also name line lines size
    length count complexity path file files module modules class classes function functions method methods test tests
    is are defined located found once twice directly indirectly public private true false null cypher http url api
    python javascript typescript go java rust""".split()  # noqa: SIM905
)
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
        eighteen nineteen twenty""".split(),  # noqa: SIM905
        start=2,
    )
}


@dataclass(frozen=True)
class Citation:
    text: str
    path: str
    start_line: int
    end_line: int

    def names(self, path: str) -> bool:
        """Whether it gives this path, in full or by its last parts."""
        return f"/{path}".endswith("/" + self.path.removeprefix("./"))


def place(evidence: Evidence) -> str:
    """`path:line`, or `path:first-last`."""
    lines = dict.fromkeys(str(line) for line in (evidence.start_line, evidence.end_line) if line)
    return f"{evidence.path}:{'-'.join(lines)}" if lines else str(evidence.path)


def citations(prose: str, known_paths: Collection[str]) -> list[Citation]:
    """Every `path:line` in the prose. Known paths are recognised whatever characters they hold."""
    unusual = sorted((path for path in set(known_paths) if not re.fullmatch(_ANY_PATH, path)), key=len, reverse=True)
    paths = "|".join([*map(re.escape, unusual), _ANY_PATH])
    return [
        Citation(match[0], match["path"], int(match["start"]), int(match["end"] or match["start"]))
        for match in re.finditer(rf"(?<![\w@./-])(?P<path>{paths}){_LINES}", prose)
    ]


def unsupported_claims(prose: str, question: str, rows: Sequence[Row], evidence: Sequence[Evidence]) -> list[str]:
    """The citations, names, paths and numbers in the prose that neither rows, evidence nor question hold."""
    paths = [item.path for item in evidence if item.path]
    cited = citations(prose, paths)
    claims = [each.text for each in cited if not (_in_evidence(each, evidence) or _in_rows(each, rows))]
    for citation in sorted(cited, key=lambda citation: -len(citation.text)):
        prose = prose.replace(citation.text, citation.path + "`" * citation.text.count("`"))
    prose = _LIST_NUMBER.sub("", prose)
    source = "\n".join([question, str(len(rows)), *paths, *_leaves(rows)])
    claims += unsupported_names(prose, source)
    claims += _unsupported_words(prose, source)
    claims += _unsupported_numbers(prose, source, evidence)
    return list(dict.fromkeys(claims))


def unsupported_names(prose: str, source: str) -> list[str]:
    """What the prose marks or spells as code, and the source does not contain."""
    marked = [token for spans in _CODE_SPAN.findall(prose) for token in _TOKEN.findall("".join(spans))]
    shaped = [token for token in _TOKEN.findall(prose) if _CODE_SHAPE.search(token) and token.lower() not in _ORDINARY]
    return [
        name
        for name in dict.fromkeys(marked + shaped)
        if not _NUMBER.fullmatch(name) and not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source)
    ]


def _unsupported_words(prose: str, source: str) -> list[str]:
    """Plain words that are capitalised or placed as names are, and that the source does not contain."""
    known = {word.lower() for word in re.findall(r"\w+", source)} | _ORDINARY | _NUMBER_WORDS.keys()
    suspects = _CAPITALISED.findall(prose) + _LISTED_WORD.findall(prose)
    return [word for word in suspects if word.lower() not in known and not word.isdigit()]


def _unsupported_numbers(prose: str, source: str, evidence: Iterable[Evidence]) -> list[str]:
    """A line of the evidence supports a number only where the prose calls it a line."""
    lines = {str(line) for item in evidence for line in (item.start_line, item.end_line) if line}
    prose = _LINE_NUMBERS.sub(lambda match: " ".join(sorted(set(re.findall(r"\d+", match[0])) - lines)), prose)
    held = {number for _, number in _numbers(source)}
    return [written for written, number in _numbers(prose) if number not in held]


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    """Each number, as written and in plain digits."""
    for token in _TOKEN.findall(_THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)):
        if _NUMBER.fullmatch(token):
            yield token, token.removesuffix(".0")
        elif token.lower() in _NUMBER_WORDS:
            yield token, _NUMBER_WORDS[token.lower()]


def _in_evidence(citation: Citation, evidence: Iterable[Evidence]) -> bool:
    return any(
        citation.names(item.path) and {citation.start_line, citation.end_line} <= {item.start_line, item.end_line}
        for item in evidence
        if item.path
    )


def _in_rows(citation: Citation, rows: Iterable[Row]) -> bool:
    lines = {str(citation.start_line), str(citation.end_line)}
    return any(lines <= set(_leaves(row)) and any(map(citation.names, _leaves(row))) for row in rows)


def _leaves(value: object) -> Iterator[str]:
    """Every key and plain value in nested rows, as text."""
    if isinstance(value, dict):
        yield from _leaves([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield str(value)
