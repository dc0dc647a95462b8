"""Which files are a project's documentation, and what of them may be stored."""

from __future__ import annotations

import re

from codewitness.text.redaction import HIDDEN, redact

_DOCUMENTATION = re.compile(r"(?:^|/)(?:[^./][^/]*\.(?:md|markdown|rst|adoc)|README)$", re.IGNORECASE)
_NAMED_FOR_SECRETS = re.compile(
    r"(?:^|[/._-])(?:secrets?|credentials?|creds|passwords|vault|(?:api|private)[_-]?keys?)(?:$|[/._-])"
    r"|\.env(?:$|[.-])",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(
    r"""(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|secret|private)[ _-]?key)s?"""
    r"""["'`*]{0,2}[ \t]{0,9}[:=]"""
    r"""[ \t*]{0,9}(?P<value>\S.*)""",
    re.IGNORECASE,
)
_BEARER = re.compile(r"\b(?:Bearer|Basic|Token) (?P<value>(?=[A-Za-z]{0,40}[0-9=])[\w.~+/=-]{8,})")
_LONG_WORD = re.compile(r"(?P<value>[\w+=-]{20,})")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?P<value>.*?)(?:-----END|\Z)", re.DOTALL)


def is_documentation(path: str) -> bool:
    return _DOCUMENTATION.search(path) is not None


def is_named_for_secrets(path: str) -> bool:
    return _NAMED_FOR_SECRETS.search(path) is not None


def without_secrets(text: str) -> str:
    """Documentation with what looks like a password, token or private key hidden. Its lines keep their numbers."""
    text = redact(text)
    for pattern in (_PRIVATE_KEY, _SECRET_VALUE, _BEARER):
        text = pattern.sub(_hide_value, text)
    return _LONG_WORD.sub(lambda found: HIDDEN if _looks_random(found[0]) else found[0], text)


def _hide_value(found: re.Match[str]) -> str:
    before, after = found.string[found.start() : found.start("value")], found.string[found.end("value") : found.end()]
    return before + HIDDEN + "\n" * found["value"].count("\n") + after


def _looks_random(word: str) -> bool:
    """A name's digits stand together, as in `sha256_of_utf8_text`. A key's are scattered, or it is one long run."""
    runs_of_digits = len(re.findall(r"\d+", word))
    return runs_of_digits > 2 or (runs_of_digits > 0 and re.search(r"[A-Za-z\d]{20}", word) is not None)
