"""Text to tokens, and a cursor over them."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple, NoReturn, cast

from codewitness.cypher.tree import Offset

MAX_LENGTH = 20_000

Kind = Literal["word", "quoted", "string", "number", "parameter", "symbol", "end"]

_TOKEN = re.compile(
    r"""(?P<blank>[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)
      | (?P<word>[^\W\d]\w*)
      | (?P<quoted>`(?:[^`]|``)++`)
      | (?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<number>(?:0x[0-9a-fA-F]+|0o[0-7]+|(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?!\w))
      | (?P<parameter>\$(?:\w+|`(?:[^`]|``)++`))
      | (?P<symbol>\.\.|<>|!=|<=|>=|=~|\|\||::|/(?!\*)|[-+*%^=<>()\[\]{},.:;|&!])""",
    re.VERBOSE | re.DOTALL,
)
_UNICODE_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*+\\[uU]")
_UNPRINTABLE = re.compile("[\x00\ud800-\udfff]")
_ESCAPES = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f", "'": "'", '"': '"', "\\": "\\"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Refusal(Exception):
    """The text is not in the language."""

    def __init__(self, code: str, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.code, self.message, self.at = code, message, int(at)


class Token(NamedTuple):
    kind: Kind
    value: str
    key: str
    """A symbol, or a bare word in upper case. Empty for the rest, so that no string or quoted name is a keyword."""
    start: Offset
    end: Offset


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise Refusal("too_long", f"The query has {len(text):,} characters; the most is {MAX_LENGTH:,}.")
    # Neo4j expands these before it lexes, so one could end a string or a comment.
    if found := _UNICODE_ESCAPE.search(text):
        message = "Unicode escapes are not allowed. Write the character itself, or pass a parameter."
        raise Refusal("unicode_escape", message, found.end() - 2)
    if found := _UNPRINTABLE.search(text):
        raise Refusal("syntax", f"The character {found[0]!a} is not allowed.", found.start())
    tokens, position = [], 0
    while position < len(text):
        found = _TOKEN.match(text, position)
        if found is None:
            raise Refusal("syntax", _unreadable(text[position:]), position)
        if found.lastgroup != "blank":
            tokens.append(_token(cast(Kind, found.lastgroup), found[0], position))
        position = found.end()
    return [*tokens, Token("end", "", "", Offset(position), Offset(position))]


def _token(kind: Kind, text: str, start: int) -> Token:
    value = text.removeprefix("$")
    if kind == "string":
        # An unknown escape keeps its backslash, as in Neo4j: patterns such as '\d+' rely on that.
        value = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text[1:-1])
    elif value.startswith("`"):
        value = value[1:-1].replace("``", "`")
    key = text.upper() if kind in ("word", "symbol") and text.isascii() else ""
    return Token(kind, value, key, Offset(start), Offset(start + len(text)))


def _unreadable(rest: str) -> str:
    for opener, what in (("'", "string"), ('"', "string"), ("`", "quoted name"), ("/*", "comment")):
        if rest.startswith(opener):
            return f"This {what} is never closed."
    return f"Cannot read {rest.split()[0][:20]!r}."


class Cursor:
    """A place in the tokens, with the look-ahead that spares the parser all backtracking."""

    def __init__(self, text: str) -> None:
        self.tokens = tokenize(text)
        self.index = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.index += token.kind != "end"
        return token

    def sees(self, *keys: str, ahead: int = 0) -> bool:
        """Whether these tokens come next, in this order."""
        return all(self.peek(ahead + step).key == key for step, key in enumerate(keys))

    def sees_name(self, ahead: int = 0) -> bool:
        return self.peek(ahead).kind in ("word", "quoted")

    def accept(self, *keys: str) -> bool:
        if seen := self.sees(*keys):
            self.index += len(keys)
        return seen

    def expect(self, key: str) -> None:
        if not self.accept(key):
            self.fail(f"`{key}`")

    def name(self, what: str = "a name") -> str:
        if not self.sees_name():
            self.fail(what)
        return self.take().value

    def fail(self, expected: str) -> NoReturn:
        token = self.peek()
        found = "the end of the query" if token.kind == "end" else f"`{token.value[:40]}`"
        raise Refusal("syntax", f"Expected {expected} but found {found}.", token.start)

    def enclosed(self, ahead: int = 0) -> list[int]:
        """How far ahead the tokens directly inside the bracket at `ahead` are. The last is its closer."""
        inside, depth = [], 0
        for index in range(self.index + ahead + 1, len(self.tokens)):
            key = self.tokens[index].key
            if depth == 0:
                inside.append(index - self.index)
            depth += (key in _CLOSERS) - (key in _CLOSERS.values())
            if depth < 0:
                return inside
        opener = self.peek(ahead)
        raise Refusal("syntax", f"This `{opener.value}` is never closed.", opener.start)
