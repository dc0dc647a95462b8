"""Hides the credentials that URLs carry, in a message or in a whole file."""

from __future__ import annotations

import re

HIDDEN = "***"

# In a file a URL ends at its closing quote. An apostrophe inside a password is no such quote.
_IN_URL = r"""(?:[^\s"'`<>]|'(?=\w))"""
_IN_AUTHORITY = rf"(?:(?!/){_IN_URL})"
_WEB = re.compile(r"https?$", re.IGNORECASE)
_LOGIN = re.compile(
    rf"""://(?:
        (?P<login>(?:(?![?#]){_IN_AUTHORITY}){{1,2000}}|[^\s/:"'?\#]{{0,200}}:{_IN_AUTHORITY}{{1,2000}})
        # A password with a bare slash, which is told from a port and a path.
        |(?P<slashed>[\w.%+-]{{0,200}}:(?![\d$/{{])(?:(?!://){_IN_URL}){{1,200}}?(?<!/))
    )@(?=[\w\[$%{{*])""",
    re.VERBOSE,
)
_PARAMETER = re.compile(
    r"((?:[?&;]|&amp;)(?:[\w-]{0,40}(?:token|password|secret|key|signature)|pwd|sig)=)([^\s&;#\"'`<>\\]+)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\$\{[\w.:]+\}|\$\([\w.]+\)|\$[A-Z_][A-Z0-9_]*|\{\{[\w.]+\}\}|%\(\w+\)s|%[A-Z_]{3,}%")
_WITH_DEFAULT = re.compile(r"(\$\{\w+:?[-=?])[^}]*\}")


def redact(text: str) -> str:
    """`text` with the credentials of every URL in it hidden. Its lines and its syntax stay as they were.

    A reference to a variable, such as `${TOKEN}`, is no secret and stays.
    """
    return _PARAMETER.sub(lambda found: found[1] + _hide(found[2]), _LOGIN.sub(_hide_login, text))


def _hide_login(found: re.Match[str]) -> str:
    login = found["login"] or found["slashed"]
    parts = re.split(r":(?![^{}]*\})", login, maxsplit=1)
    if not _WEB.search(found.string[max(0, found.start() - 5) : found.start()]):
        return f"://{':'.join([parts[0], *map(_hide, parts[1:])])}@"
    # Over HTTP the user name may itself be a token.
    hidden = [_hide(part) for part in parts]
    return f"://{HIDDEN if set(hidden) == {HIDDEN} else ':'.join(hidden)}@"


def _hide(secret: str) -> str:
    if _REFERENCE.fullmatch(secret):
        return secret
    if found := _WITH_DEFAULT.fullmatch(secret):
        return f"{found[1]}{HIDDEN}}}"
    return HIDDEN
