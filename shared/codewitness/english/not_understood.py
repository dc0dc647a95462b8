"""What to make of a question that the grammar cannot read: a search, an open question, and what to ask instead."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from codewitness.analyses.lookup.linking import DEFINITIONS, meanings
from codewitness.english.naming import Unknowable
from codewitness.english.tokens import Token, holds_a_name, masked
from codewitness.snapshot.reader import SnapshotReader

# The patterns are not compiled here, since most questions need few of them.
_COURTESY = r"(?:(?:hey|hi|please|so|ok|,|(?:can|could|would) you|tell me|show me|i (?:want|need) to know) )*"
_OPEN = (
    _COURTESY + r"(?:why|how (?!many|much|often|long)|explain|describe|summari[sz]e|walk me|should|what happens|"
    r"what (?:is|are) the (?:purpose|point|role|difference|reason|idea)|what (?:does|do) .* (?:do|mean)\b|"
    r"what (?:is|are) .* for\b|help me understand)"
)
_WAYS_OF_SEEKING = (
    r"search\b|(?:(?:i need to )?(?:find|locate|look for)|show me) (?:the|an?|code)\b",
    r"(?:were?|when) (?:is|are|do|does) |.*\bwhere\b(?!.* (?:all|every) )",
    r"(?:in )?(?:which|what) (?:code|part|place|(?:\w+ )?(?:function|method)|class|handler|component|script) ",
    r"(?:explain )?how (?!(?:many|much|often|long|big|large|old|soon|to) |(?:do|can|should|would) (?:i|you) )",
    r"(?:walk me through )?what happens (?:on|to|when|if|after) ",
    r"(?:what|which) (?:\w+ )?(?:do |should )?(?:i|we) (?:\w+ )*?(?:edit|change)",
    r"what \w+s (?:whether|if|when|how|who) ",
    r"who (?:is \w+ing|\w+s) |what (?!.*\b(?:is|are|was|has|have|do|does|can|exist)\b)\w+s ",
    r"(?:i|we) (?:want|need) to (?!know|see|find|list|get|check)[^?]*$",
    r"(?:is there|do we have) (?:an?|any)? ?(?:\w+ ){0,2}?\w*[^\Ws] (?:for|against|to|that|\?|$)",
    r"is \w+ \w+ed .*anywhere",
)
_SEEKING = f"(?:.* [.,:;-] )?{_COURTESY}(?:{'|'.join(_WAYS_OF_SEEKING)})"
_BARE_DESCRIPTION = (
    r"(?!all |list |show |find |count |\w+s (?!\w+ $))"
    r"(?:\w+ (?:the|an?) [\w ]+|(?:\w+ )*(?:code|logic) [\w ]*|(?:\w+ ){1,4}\w*[^\Ws] )$"
)
"""`sign the cookie`, `retry logic` or `slug generation`. A plural asks for a list."""
_QUESTION = (
    _COURTESY + r"(?:who|whose|what|which|when|where|why|how|is|are|does|do|did|can|could|should|will|would|was|were|"
    r"has|have|if|any)\b|.*\? $"
)
_STRUCTURAL = (
    r"\b(?:callers?|callees?|subclass\w*|superclass\w*|inherit\w*|overrid\w*|importers?|instantiat\w*|decorated|"
    r"functions|methods|classes|modules|files|endpoints|how many|average|lines|number of|most|never|unused|tests?|"
    r"(?:before|after|on) (?:every|each)|show me the \w+[^\Ws]s (?:of|in|for)|what goes in|"
    r"(?:the|all|which|what) (?:routes|tables|topics|services|dependencies)|"
    r"who (?:calls|uses|imports)|and (?:what|where|which|how|who)|(?:used|called|imported)(?=\W*$))\b"
)
_FRAME = (
    r"(?i)\b(?:(?:i|we)(?:'m|'re| am| are|'d| would)? )?(?:want|need|have|going|like) "
    r"to (?:change|add|make|fix|move)\b|"
    r"\b(?:(?:where|what|which)(?: function| file| class)? (?:do|should|must) (?:i|we)) (?:look|edit|change|go)\b|"
    r"\b(?:explain|happens?|works?|comes? from|gets?|lives?|done|kept|put|here|now|today|someone|so|instead)\b"
)
_QUESTIONS = {
    "Function": ("Who calls `{}`?", "What does `{}` call?", "What is the blast radius of `{}`?"),
    "Class": ("What methods does `{}` have?", "Which classes inherit from `{}`?", "Where is `{}` instantiated?"),
    "Module": ("Who imports `{}`?", "What does `{}` import?", "Which functions are in `{}`?"),
    "Variable": ("Who uses `{}`?", "Where is `{}` defined?"),
}
_GENERAL = ("Give me an overview.", "What are the most called functions?", "What are the 5 longest functions?")


def is_open(tokens: Sequence[Token]) -> bool:
    return bool(re.match(_OPEN, masked(tokens)))


def is_question(tokens: Sequence[Token]) -> bool:
    return bool(re.match(_QUESTION, masked(tokens)))


def is_description(tokens: Sequence[Token], known: Collection[str], has_unknown_words: bool) -> bool:
    """Whether it seeks one place by what is done there. A search cannot give a list, or facts about a name."""
    tokens = [_as_words(token, known) for token in tokens]
    if any(token.kind == "code" and "/" in token.text[1:] for token in tokens):
        return False
    if not has_unknown_words and holds_a_name(_possible_names(tokens), known):
        return False
    text = masked(tokens)
    if re.search(_STRUCTURAL, text):
        return False
    is_bare = re.match(_BARE_DESCRIPTION, text) and not is_question(tokens) and not is_open(tokens)
    return bool(is_bare or re.match(_SEEKING, text))


def _possible_names(tokens: Sequence[Token]) -> list[Token]:
    """The first word has a capital anyway. `The Flask app` is the whole project, and not the class `Flask`."""
    says_which_app = {at - 1 for at, token in enumerate(tokens) if token.text == "app"}
    return [token for at, token in enumerate(tokens) if at > 0 and at not in says_which_app]


def _as_words(token: Token, known: Collection[str]) -> Token:
    """`lat/long` is no path, unless the project has a folder `lat`."""
    pair = re.fullmatch(r"([a-z]+)/([a-z]+)", token.text)
    return Token(f"{pair[1]} {pair[2]}", "word") if pair and pair[1] not in known else token


def reason(tokens: Sequence[Token], unknown_words: Sequence[str], misfit: Exception | None, furthest: int) -> str:
    if unknown_words and not isinstance(misfit, Unknowable):
        return f"These words were not understood: {', '.join(dict.fromkeys(unknown_words))}."
    if misfit:
        return str(misfit)
    rest = " ".join(token.text for token in tokens[furthest:]).strip(" ?.!")
    return f"The question was not understood from `{rest}` on." if rest else "The words make no question that is known."


def suggestions(reader: SnapshotReader, tokens: Sequence[Token], vocabulary: Collection[str]) -> list[str]:
    """Questions that work, about the symbol that this one most likely names."""
    words = [token for token in tokens if token.kind == "code" or token.text.lower() not in vocabulary]
    for token in sorted(words, key=lambda token: (token.kind != "code", token.text.islower())):
        if token.kind != "mark" and len(groups := meanings(reader, token.text, DEFINITIONS)) == 1:
            return [question.format(token.text) for question in _QUESTIONS[groups[0][0].label]]
    return list(_GENERAL)


def subject_of(question: str) -> str:
    """A description without the words that only frame it, since a search counts each word that code lacks."""
    return " ".join(re.sub(_FRAME, " ", question).split()) or question
