"""Drops the words that only ask, so that a search favours no symbol for being named `find` or `show`."""

from __future__ import annotations

import re

_CODE = r"(?:code|logic|functions?|methods?|class(?:es)?|modules?|places?|implementation)\b"
_COURTESY = r"(?:please |(?:can|could) you |help me |i(?: am|'m) new\b[^.,]*[.,] |i (?:want|need|would like) to )*"
_REQUEST = r"(?:find|show|tell|give) me |(?:point|take) me to |(?:i am|i'm) looking for |where (?:can|do) i find "
# "Find the longest path" may describe what code does. "Find the routing code" cannot.
_ORDER = rf"(?:find|locate|show|list|search for|look for) (?=(?:[\w-]+ ){{0,4}}{_CODE}|where |how )"
_SOUGHT = rf"(?:the |all |any )?{_CODE} (?:that|which|where|for|responsible for) |(?:which|what) {_CODE} "
_ASKING = re.compile(rf"{_COURTESY}(?:{_REQUEST}|{_ORDER})?(?:{_SOUGHT})?", re.IGNORECASE)


def without_asking(text: str) -> str:
    return _ASKING.sub("", text, count=1) or text
