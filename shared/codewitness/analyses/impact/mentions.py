"""The names that a project's text mentions in ways that made no edge: in `__all__`, a string or a comment."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat

from codewitness.graph.vertices import Vertex
from codewitness.text.names import NAME

_SEPARATORS = bytes(code for code in range(128) if not re.match(r"\w", chr(code)))
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_NAME_PREFIX = re.compile(r"""["'`]([^\W\d]\w{2,}+)(?<=_)(?:["'`]|[$#]?\{|%)""")
_NAME_SUFFIX = re.compile(r"""\}(_\w{3,}+)[?!=]?["'`]""")
_CALL_BY_VARIABLE = re.compile(r"(?:\$this->|(?:self|static)::)(?:\$\w+|\{[^{}\n]*\})\(")
_CLASS_PATH = re.compile(r"""["'](?:\w++\.)++([A-Z]\w*+)["']""")
_LISTS_HEIRS = re.compile(r"(\w+)\.(?:__subclasses__|descendants|subclasses|inherited)\b|def __init_subclass__")
_COMMENT = re.compile(r"\s*(?:#(?: |$)|//(?!export |go:)|/\*\*|\*(?: |/|$))")
"""Go's `//export` and `//go:` are no comments: they hand the function to other code."""
_HAS_METACLASS = re.compile(r"^\s*class (\w+)\([^:]*\bmetaclass=(?!(?:abc\.)?ABCMeta\b)", re.MULTILINE)


def word_of(symbol: Vertex) -> str:
    """Ruby ends some names with a sign."""
    return symbol.name.rstrip("?!=") if symbol.language == "ruby" else symbol.name


class Mentions:
    """Of some symbols that seem unused, by their numbers."""

    def __init__(self, unused: Mapping[int, Vertex], texts: Iterable[tuple[str, str]]) -> None:
        self.by_live_code: set[int] = set()
        self.by_unused: dict[int, set[int]] = defaultdict(set)
        self.class_paths: set[str] = set()
        """The names of the classes that a string such as "shop.auth.Backend" ends in."""
        self._with_metaclass: set[tuple[str, str]] = set()
        self._listed_bases: set[str] = set()
        self._listing_lines: dict[str, list[int]] = defaultdict(list)
        self._unused = unused
        by_word, by_path = defaultdict(list), defaultdict(list)
        for number, symbol in unused.items():
            by_word[word_of(symbol)].append(number)
            by_path[symbol.path].append(number)
        prefixes, suffixes, wanted = set(), set(), set(by_word)
        for path, text in texts:
            prefixes.update(_NAME_PREFIX.findall(text))
            suffixes.update(_NAME_SUFFIX.findall(text))
            self.class_paths.update(_CLASS_PATH.findall(text))
            self._note_lists_of_heirs(path, text)
            if path.endswith(".php") and _CALL_BY_VARIABLE.search(text):
                self.by_live_code.update(by_path[path])
            for word, holder in self._holders(text, wanted.intersection(_words_in(text)), by_path[path]):
                (self.by_live_code if holder is None else self.by_unused[holder]).update(by_word[word])
        # A string such as "visit_" is part of names that are put together at run time.
        starts, ends = tuple(prefixes), tuple(suffixes)
        for word, numbers in by_word.items():
            if word.startswith(starts) or word.endswith(ends):
                self.by_live_code.update(numbers)

    def _note_lists_of_heirs(self, path: str, text: str) -> None:
        if "metaclass=" in text:
            self._with_metaclass.update((path, name) for name in _HAS_METACLASS.findall(text))
        if path.endswith((".py", ".rb")) and any(word in text for word in ("subclass", ".descendants", ".inherited")):
            for found in _LISTS_HEIRS.finditer(text):
                if found[1] in (None, "cls", "self"):
                    self._listing_lines[path].append(text.count("\n", 0, found.start()) + 1)
                else:
                    self._listed_bases.add(found[1])

    def has_metaclass(self, symbol: Vertex) -> bool:
        """A metaclass is handed the class and each subclass as they are defined, and may register them."""
        return (symbol.path, symbol.name) in self._with_metaclass

    def knows_its_heirs(self, base: Vertex) -> bool:
        """Whether code lists a class's subclasses, or is told of each, and so needs none of their names."""
        lines = self._listing_lines.get(base.path or "", ())
        return base.name in self._listed_bases or any(
            (base.start_line or 0) <= each <= (base.end_line or 0) for each in lines
        )

    def _holders(self, text: str, words: set[str], unused: list[int]) -> Iterator[tuple[str, int | None]]:
        """Each mention of the words, with the innermost unused symbol around it. A definition mentions nothing."""
        if not (words and unused):
            yield from ((word, None) for word in words)
            return
        lines = text.split("\n")
        around: dict[int, int] = {}
        for start, _, end, number in sorted(map(self._span, unused)):
            around |= dict.fromkeys(range(_with_comment_above(start, lines), end + 1), number)
        for line_number, line in enumerate(lines, 1):
            holder = around.get(line_number)
            for word in words.intersection(NAME.findall(line)):
                if holder is None or word_of(self._unused[holder]) != word:
                    yield word, holder
                elif f".{word} = " in line:
                    # A function that is defined by assigning it to an object is that object's to call.
                    yield word, None

    def _span(self, number: int) -> tuple[int, int, int, int]:
        """In this order, a symbol comes before those inside it."""
        start, end = self._unused[number].start_line or 0, self._unused[number].end_line or 0
        return start, -end, end, number


def _with_comment_above(start: int, lines: Sequence[str]) -> int:
    """The first line of a definition's own comment, which in Go begins with its name."""
    while 1 < start <= len(lines) and _COMMENT.match(lines[start - 2]):
        start -= 1
    return start


def _words_in(text: str) -> Iterable[str]:
    """Splitting is much quicker than the pattern, which only a text that is not all ASCII needs."""
    words = set(text.encode().translate(_TO_SPACES).decode().split())
    if text.isascii():
        return map(str.lstrip, words, repeat(string.digits))
    return NAME.findall(" ".join(words))
