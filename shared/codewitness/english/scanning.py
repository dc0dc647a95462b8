"""How each token may be read: as a word of the grammar, as one misspelt, as a name, or as part of a preamble."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from codewitness.analyses.query.form import AllOf, Form, Has
from codewitness.english.costs import LAST_RESORT, RARE, SLIGHT, TIE_BREAK, UNUSUAL
from codewitness.english.index_words import ROLES, IndexWords
from codewitness.english.lexicon import FOLDER_ROLES
from codewitness.english.parser import Match, Scanner, Wordings
from codewitness.english.preambles import is_aside
from codewitness.english.small_words import PROJECT_WORD, SMALL_WORDS
from codewitness.english.stand_ins import about
from codewitness.english.tokens import Token
from codewitness.english.typos import respellings

_BREAKS = frozenset(",;:.?!-()") | {"..."}
_QUESTION_STARTS = frozenset({"who", "what", "which", "where", "how", "can", "could", "show", "list", "so", "and"})
_WISHES = ("need", "want", "would")
_KINDS_OF_NAME = ("function", "method", "module", "package", "library", "folder", "directory", "table", "service")
_KINDS_OF_RESOURCE = ("table", "topic", "queue", "service", "endpoint", "route")
_KINDS_OF_MEMBER = ("field", "attribute", "property", "method", "function")
_DECORATORS_ALONE = ("staticmethod", "classmethod", "abstractmethod", "dataclass")
_HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ANY", "GRPC")
_NEVER_NAMES = frozenset({"the", "a", "an", "that", "which", "who", "what", "are", "does", "in", "by", "it", "this"})
_LONGEST_TOPIC = 5
_SAYS_NO_TOPIC = {"the", "a", "an", "our", "to", "support", "feature", "flow", "logic", "related", "stuff", "custom"}
_ENDS_A_TOPIC = re.compile(
    "and|or|but|not?|non|without|except|only|all|any|each|every|other|is|are|do|does|of|for|in|by|with|from|it|"
    "this|that|wh(?:o|at|ich|ere)|how|many|can|show|list|code"
)


class Scanning:
    def __init__(self, tokens: Sequence[Token], vocabulary: Collection[str], index_words: IndexWords) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._index_words = index_words
        self._known = index_words.known
        self._projects = index_words.projects
        self.wordings: Wordings = [list(self._readings(index)) for index in range(len(tokens))]

    @property
    def scanners(self) -> dict[str, Scanner]:
        """The item `AT_NAME` of a rule is read by `scan_at_name`."""
        return {name.removeprefix("scan_").upper(): getattr(self, name) for name in dir(Scanning) if "scan_" in name}

    def unknown_words(self) -> list[str]:
        """The words that are neither the grammar's nor the index's."""
        return [
            token.text
            for token, readings in zip(self._tokens, self.wordings, strict=True)
            if token.kind == "word" and not readings and token.text not in self._known and token.number is None
        ]

    def _readings(self, index: int) -> Iterator[tuple[str, float]]:
        token = self._tokens[index]
        word = token.text.lower()
        if len(self._projects) == 1 and word in self._projects:
            yield PROJECT_WORD, RARE if self._is_proper_name(index) else SLIGHT
        if word == "were" and self._text(index + 1) in ("is", "are", "do", "does"):
            yield "where", RARE
        if token.kind == "mark" or token.number is not None or word in ("1st", "2nd", "node_modules"):
            yield word, 0
        elif token.kind == "word":
            yield from self._word_readings(index)

    def _word_readings(self, index: int) -> Iterator[tuple[str, float]]:
        text = self._tokens[index].text
        word = text.lower()
        if word in self._vocabulary:
            # Inside a sentence, a name that the index has is not passed off as the word that it is spelt like.
            if not self._is_proper_name(index):
                yield word, 0
            elif not text.istitle() or self._begins_sentence(index) or word in ("go", "java"):
                yield word, RARE
        elif word.replace("-", "") in self._vocabulary:
            yield word.replace("-", ""), 0
        elif text.islower() or self._begins_sentence(index):
            meant = respellings(word, self._vocabulary)
            if meant and not self._index_words.has_word(word):
                yield from ((each, RARE) for each in meant)

    def _text(self, index: int) -> str:
        return self._tokens[index].text if 0 <= index < len(self._tokens) else ""

    def _begins_sentence(self, index: int) -> bool:
        return index == 0 or self._tokens[index - 1].text in (".", "?", "!", ":")

    def _is_proper_name(self, index: int) -> bool:
        text = self._tokens[index].text
        is_name = text[0].isupper() and text != "I" and text in self._known
        return is_name and not (self._begins_sentence(index) and _is_small_word(text.lower()))

    def _is_common_noun(self, index: int) -> bool:
        """`the database` describes, where `the database module` names."""
        follows_article = self._text(index - 1).lower() in ("the", "a", "an", "any")
        return follows_article and self._text(index).islower() and self._text(index + 1) not in _KINDS_OF_NAME

    def scan_name(self, index: int) -> Iterator[Match]:
        token = self._tokens[index]
        if token.text.startswith("/") and (any(self.scan_route(index)) or self._text(index - 1).isupper()):
            return
        if token.kind == "code" and not re.search(r"^@\w+$|^\*[^A-Z]|\w\*$|^#\[", token.text):
            yield Match(index + 1, _bare_name(token.text), 0)
        elif token.kind == "word" and (cost := self._cost_as_name(index)) is not None:
            yield Match(index + 1, token.text, cost)

    def _cost_as_name(self, index: int) -> float | None:
        token = self._tokens[index]
        before, after = self._text(index - 1), self._text(index + 1)
        is_asked_for = before.lower() in ("what", "which") and after in ("are", "do", "does", "have")
        if token.number is not None or token.text in _NEVER_NAMES or (is_asked_for and token.text.islower()):
            return None
        if token.text not in self._known:
            return self._cost_as_missing_name(index)
        if self._is_proper_name(index) or after in _KINDS_OF_RESOURCE:
            return TIE_BREAK
        is_member = before in ("a", "an") and after in _KINDS_OF_MEMBER
        return LAST_RESORT if token.text.lower() in self._vocabulary and not is_member else UNUSUAL

    def _cost_as_missing_name(self, index: int) -> float | None:
        text, after = self._text(index), self._text(index + 1)
        is_imported = self._text(index - 1) in ("import", "imports") and after in ("", "?") and not _is_small_word(text)
        if text.lower() not in self._vocabulary or after in _KINDS_OF_RESOURCE or is_imported:
            return LAST_RESORT if self._is_common_noun(index) else RARE
        is_capitalised = text[0].isupper() and not self._begins_sentence(index) and text != "I"
        return LAST_RESORT + RARE if is_capitalised else None

    def scan_owner_name(self, index: int) -> Iterator[Match]:
        """Before a noun, an ordinary word (`error classes`) describes, even where something has that name."""
        token = self._tokens[index]
        return self.scan_name(index) if token.kind == "code" or not token.text.islower() else iter(())

    def scan_known_name(self, index: int) -> Iterator[Match]:
        return (match for match in self.scan_name(index) if match.value in self._known)

    def scan_plural_name(self, index: int) -> Iterator[Match]:
        """`who builds Carts`."""
        text = self._tokens[index].text
        if text[0].isupper() and text not in self._known and text.removesuffix("s") in self._known:
            yield Match(index + 1, text.removesuffix("s"), 0)

    def scan_description(self, index: int) -> Iterator[Match]:
        token = self._tokens[index]
        is_role = token.text in FOLDER_ROLES and self._text(index + 1) in ("methods", "functions", "fields", "files")
        if token.kind == "word" and token.text.islower() and (is_role or token.text not in self._vocabulary):
            yield Match(index + 1, token.text, 0)

    def scan_any_word(self, index: int) -> Iterator[Match]:
        if self._text(index).isalpha():
            yield Match(index + 1, self._text(index).lower(), 0)

    def scan_topic(self, start: int) -> Iterator[Match]:
        """A few words that say what things are about."""
        words: list[str] = []
        for index, token in enumerate(self._tokens[start : start + _LONGEST_TOPIC], start):
            if not token.text.isalnum() or token.number is not None or _ENDS_A_TOPIC.fullmatch(token.text.lower()):
                return
            if token.text.lower() not in _SAYS_NO_TOPIC:
                words.append(token.text)
            if words and token.text not in ("the", "a", "an", "to"):
                yield Match(index + 1, about(" ".join(words)), SLIGHT * len(words))

    def scan_http_method(self, index: int) -> Iterator[Match]:
        text = self._text(index)
        if text in _HTTP_METHODS or text in ("post", "put", "patch", "delete"):
            yield Match(index + 1, text.upper(), 0)

    def scan_route(self, index: int) -> Iterator[Match]:
        text, url = self._text(index), index + (2 if self._text(index + 1) == "to" else 1)
        if text.upper() in _HTTP_METHODS and self._text(url).startswith("/"):
            yield Match(url + 1, f"{text.upper()} {self._text(url)}", 0)
        elif re.fullmatch(r"(?:[A-Z]+ )?/(?!.*\.\w+(?::\w+)?$).*", text) and not self._text(index - 1).isupper():
            yield Match(index + 1, text, 0)

    def scan_project(self, index: int) -> Iterator[Match]:
        if len(self._projects) > 1 and self._text(index).lower() in self._projects:
            yield Match(index + 1, self._projects[self._text(index).lower()], 0)

    def scan_spaced_name(self, index: int) -> Iterator[Match]:
        for end in range(index + 2, index + 5):
            words = [self._text(at) for at in range(index, end)]
            if words[0].lower() not in _NEVER_NAMES and (name := self._index_words.spelt_together(words)):
                yield Match(end, name, 0 if words[-1] in ROLES else LAST_RESORT)

    def scan_plain_words(self, index: int) -> Iterator[Match]:
        """The rest of a clause, where it holds no name and the rule is sure without it."""
        rest = takewhile(lambda token: token.kind == "word" and token.text.islower(), self._tokens[index:])
        if size := len(list(rest)):
            yield Match(index + size, True, 0)

    def scan_any_name(self, index: int) -> Iterator[Match]:
        token = self._tokens[index]
        if token.kind == "code":
            yield Match(index + 1, _decorator(token.text) if token.text[0] in "@#" else _bare_name(token.text), 0)
        elif token.kind == "word" and token.text not in _NEVER_NAMES and token.number is None:
            is_ordinary = token.text.lower() in self._vocabulary and token.text not in _DECORATORS_ALONE
            yield Match(index + 1, token.text, RARE if is_ordinary else UNUSUAL)

    def scan_text(self, index: int) -> Iterator[Match]:
        token = self._tokens[index]
        if token.kind == "code" or token.text in ("TODO", "FIXME", "HACK", "XXX", "TODOs", "FIXMEs"):
            yield Match(index + 1, token.text if token.kind == "code" else token.text.removesuffix("s"), 0)

    def scan_at_name(self, index: int) -> Iterator[Match]:
        if re.match(r"@[\w.]+(\(|$)|#\[", self._tokens[index].text):
            yield Match(index + 1, _decorator(self._tokens[index].text), 0)

    def scan_decorator_ahead(self, index: int) -> Iterator[Match]:
        """Takes no words: it only sees that the next few are marked as a decorator."""
        for position in range(index, min(index + 6, len(self._tokens))):
            words = {word for word, _ in self.wordings[position]}
            if words & {"decorator", "decorators", "annotation", "annotations"} or any(self.scan_at_name(position)):
                yield Match(index, True, 0)
                return
            if words & {"that", "which", "with", "in", "have", "has", "is", "are", "use", "uses"}:
                return

    def scan_glob(self, index: int) -> Iterator[Match]:
        if found := re.fullmatch(r"(\w*)\*(\w*)|\*(\w+)\*", self._tokens[index].text):
            start, end, middle = found.groups()
            tests = [Has("name", "starts_with", start), Has("name", "ends_with", end), Has("name", "contains", middle)]
            if wanted := tuple(test for test in tests if test.value):
                yield Match(index + 1, wanted[0] if len(wanted) == 1 else AllOf(wanted), 0)

    def scan_file_ending(self, index: int) -> Iterator[Match]:
        if found := re.fullmatch(r"\*(\w*(?:\.\w+)+)|(_test\.go|\.(?:spec|test)\.\w+)", self._tokens[index].text):
            yield Match(index + 1, Has("path", "ends_with", found[1] or found[2]), 0)

    def scan_written_call(self, index: int) -> Iterator[Match]:
        return self.scan_name(index) if self._tokens[index].text.endswith(")") else iter(())

    def scan_number(self, index: int) -> Iterator[Match]:
        if (number := self._tokens[index].number) is not None:
            yield Match(index + 1, number, 0)

    def scan_revision(self, index: int) -> Iterator[Match]:
        token = self._tokens[index]
        is_code = token.kind == "code" and not (token.text.isidentifier() and token.text in self._known)
        if is_code or token.text.isdigit() or token.text in ("HEAD", "main", "master", "develop", "trunk"):
            yield Match(index + 1, token.text, 0)

    def scan_range(self, index: int) -> Iterator[Match]:
        return (match for match in self.scan_revision(index) if ".." in match.value)

    def scan_motive(self, start: int) -> Iterator[Match]:
        """A preamble ends at a mark, or where the question begins."""
        for end in range(start + 1, len(self._tokens)) if start == 0 or self._text(start - 1) in _BREAKS else ():
            following = self._tokens[end].text.lower()
            is_request = following in ("i", "we") and self._text(end + 1) in _WISHES
            if following in _BREAKS or following in _QUESTION_STARTS or is_request:
                yield from self._aside(start, end)

    def scan_reason(self, start: int) -> Iterator[Match]:
        """A reason after the question begins at a mark, or with `because` or the like."""
        if self._text(start - 1) in _BREAKS or self._text(start).lower() in ("because", "since", "so", "before", "as"):
            for end in range(start + 2, len(self._tokens) + 1):
                if end == len(self._tokens) or self._tokens[end].text in _BREAKS:
                    yield from self._aside(start, end)

    def _aside(self, start: int, end: int) -> Iterator[Match]:
        """Its value is the names in it, which a pronoun of the question may stand for."""
        stretch = range(start, end)
        named = [at for at in stretch if self._tokens[at].kind == "code" or self._is_proper_name(at)]
        words = ["<name>" if at in named else self._text(at).lower() for at in stretch]
        is_sentence = self._text(end) in (".", "!", ":") or (self._text(end), self._text(end + 1)) == (",", "but")
        is_question = self._text(end) == "?" and not self._begins_sentence(start)
        if not is_question and is_aside(words, is_sentence and self._begins_sentence(start) and not named):
            plain = [at for at in stretch if self._text(at) in self._known and not self.wordings[at]]
            is_last = len(plain) == 1 and (plain[0] == end - 1 or self._text(plain[0] + 1) in _KINDS_OF_NAME)
            names = (_bare_name(self._text(at)) for at in named or (plain if is_last else ()))
            yield Match(end, tuple(Form(symbol=name) for name in names), TIE_BREAK * (end - start))


def split_compounds(tokens: Sequence[Token], vocabulary: Collection[str], known: Collection[str]) -> list[Token]:
    """`top-level` and `functions/methods` become their words, but `internal/testing` stays if it is a folder."""
    split = []
    for token in tokens:
        words = re.split("[-/]", token.text.lower().replace("and/or", "or").replace("/", "/or/"))
        is_whole = token.text in known or token.text.lower().replace("-", "") in vocabulary
        is_compound = token.kind == "word" and bool(re.search("[-/]", token.text)) and not is_whole
        is_ordinary = all(word in vocabulary or Token(word, "word").number for word in words)
        is_ordinary |= words[1:] in (["only"], ["exempt"], ["limited"])
        is_ordinary &= not ("/" in token.text and words[0] in known)
        split += [Token(word, "word") for word in words] if is_compound and is_ordinary else [token]
    return split


def _bare_name(text: str) -> str:
    """Without the code around it, as in `def save`, `save(x)` or `process.env.PORT`."""
    text = re.sub(r"^(?:def|class|func|fn|function|impl|struct|type|trait|interface|enum) +", "", text)
    text = re.sub(r"/\*+$", "/", re.sub(r"^(?:process|import\.meta)\.env\.", "", text))
    text = re.sub(r"^(?:Depends|Security)\(([\w.]+)\)$", r"\1", text)
    if re.search(r"\)\.\w", text):
        return text.removesuffix("()")
    return re.sub(r"(?<=[\w>])\(.*\)$", "", text)


def _is_small_word(word: str) -> bool:
    patterns = (pattern for entries in SMALL_WORDS.values() for pattern in entries if word in pattern)
    return any(word in re.findall(r"\w+", pattern) for pattern in patterns)


def _decorator(text: str) -> str:
    return re.sub(r"^@|^#\[|\(.*|\]$", "", text)
