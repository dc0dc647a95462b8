"""Tells a remark on why a question is asked from a condition on its answer. Only the first may be passed over."""

from __future__ import annotations

import re
from collections.abc import Sequence

# The patterns are not compiled here, since most questions need few of them.
_SPEAKER = (
    r"(?:(?:so|ok|hi|hey|,|and|but|because|since|as|before|if|when|while|after|once|say|suppose) )*"
    r"(?:i|we|my|our|someone|users|let us|there|an? \w+ \w+s|(?:the )?<name> (?:\w+ )?(?:are|[a-z]+s|will|may|got))\b"
    r"|(?!(?:us|call|import|includ|count|start|extend|inherit|overrid|implement|runn|dur)ing )\w+ing\b"
    r"|(?:new (?:to|here)|before|(?:about|need|want|plan) to|for (?:a|my|our|some)|as part of|to \w+ (?:a|the|my))\b"
    r"|for the .*(?:upgrade|migration|refactor|cleanup|review)"
)
_CONDITION = (
    r"\b(?:only|except|exclud\w+|ignor\w+|skip|skipping|omit|without|ones|those|outside|interested|mean|prefer|"
    r"care|limit|restrict|filter|leave|leaving|but not|who|which|where|how many|whose|(?:in)?direct(?:ly)?|"
    r"transitive(?:ly)?|levels|hops|depth|count|number|public|private|async|sorted)\b"
    r"|\b(?:want|need|like|looking for|after) (?!to (?!know|see|find|list)).*(?:caller|class|function|method)"
)
# These begin a circumstance (`when debugging is on`), or a part of the question itself.
_CIRCUMSTANCE = (
    r"(?:in|on|at|during|under|when|whenever|while|if|since|after|until|with|from|by|according|assuming|as|that|and|or|"
    r"but|what|how|why|is|are|does|do|did|was|were|has|have|not|no|the|a|an|all|any|to|of|find|show|list|check|look|"
    r"see|they|each|these|trace|map|\w+ed|\w+ly|\w+s|<name>|\W+)(?= |$)"
)
_STRUCTURE = r"\b(?:call|import|subclass|inherit|overrid|method|function|class|test|file|module|that)"
_MOST_WORDS = 25


def is_aside(words: Sequence[str], is_sentence: bool) -> bool:
    """Whether these words, with `<name>` for each name, speak of the asker's own task and narrow nothing."""
    text = " ".join(words)
    if len(words) > _MOST_WORDS or "?" in words or re.search(_CONDITION, text):
        return False
    is_small_talk = is_sentence and not (re.match(_CIRCUMSTANCE, text) or re.search(_STRUCTURE, text))
    return is_small_talk or (len(words) > 1 and bool(re.match(_SPEAKER, text)))
