"""Patterns of words, such as `the (a|b) [c]`: `|` is a choice, and what is in square brackets may be left out.

A backslash makes a bracket an ordinary mark. A phrase has at least one word.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cache

_PIECE = re.compile(r"\\.|[][()|]|[^][()|\s]+")
_SYNTAX = str.maketrans("[]()|\\", " " * 6)
_ESCAPED = re.compile(r"\\(.)")

_Run = tuple["str | list[_Run]", ...]
"""Words, and choices between further runs."""
_Rests = list[tuple[_Run, Hashable]]
"""What is left to read of some phrases, each with its meaning."""


class Branch:
    """The phrases that begin with the words read so far. They are far too many to list, so they unfold on demand."""

    def __init__(self, rests: _Rests) -> None:
        self.next_words: dict[str, _Rests] = defaultdict(list)
        self.values: dict[Hashable, None] = {}
        """The meanings of the phrases that end here."""
        self._after: dict[str, Branch] = {}
        pending = list(rests)
        for run, value in pending:
            if not run:
                self.values[value] = None
            elif isinstance(run[0], str):
                self.next_words[run[0]].append((run[1:], value))
            else:
                pending.extend((choice + run[1:], value) for choice in run[0])

    def after(self, word: str) -> Branch | None:
        if word in self.next_words and word not in self._after:
            self._after[word] = Branch(self.next_words[word])
        return self._after.get(word)


class WordClass:
    """Patterns, each with a meaning. One is parsed only when a question has a word of it."""

    def __init__(self, entries: Mapping[str, Hashable]) -> None:
        text = " ".join(entries)
        self.words = {*text.translate(_SYNTAX).split(), *_ESCAPED.findall(text)}
        self._entries = entries
        self._after: dict[str, Branch | None] = {}

    def after(self, word: str) -> Branch | None:
        if word in self.words and word not in self._after:
            having = [(pattern, value) for pattern, value in self._entries.items() if word in pattern]
            rests = [(run, value) for pattern, value in having for run in _parsed(pattern)]
            self._after[word] = Branch(rests).after(word)
        return self._after.get(word)

    def may_be_among(self, words: set[str]) -> bool:
        """Whether some phrase begins with two of these words, or is only one of them."""
        branches = filter(None, map(self.after, self.words & words))
        return any(branch.values or not words.isdisjoint(branch.next_words) for branch in branches)


@cache
def _parsed(pattern: str) -> list[_Run]:
    return _choices(iter(_PIECE.findall(pattern)))


def _choices(pieces: Iterator[str]) -> list[_Run]:
    choices: list[_Run] = [()]
    for piece in pieces:
        if piece in ")]":
            break
        if piece == "|":
            choices.append(())
        elif piece in "([":
            inner = _choices(pieces)
            choices[-1] += ([*inner, ()] if piece == "[" else inner,)
        else:
            choices[-1] += (piece.removeprefix("\\"),)
    return choices
