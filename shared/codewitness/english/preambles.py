"""Tells a remark on why a question is asked from a condition on its answer. Only the first may be passed over."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SPEAKER = re.compile(
    r"(?:(?:so|and|but|because|since|as|before|if|when|while|after|once|say|suppose|context|background) )*"
    r"(?:i|we|my|our|me|someone|a colleague|the team|let us)\b"
    r"|(?:before|about to|going to|need to|needs to|want to|wanna|planning|plan to|trying|thinking|working|looking|"
    r"refactoring|debugging|renaming|removing|deleting|reviewing|reading|changing|cleaning|auditing|writing|doing|"
    r"investigating|migrating|deprecating|replacing|considering|digging|exploring|getting|preparing|prepping|tracking|"
    r"new to|new here|for a|for the|for my|for our|for some|as part of|ahead of|in preparation|just|quick|context|"
    r"it is for|this is for|to (?:plan|scope|estimate|understand|see|be)|curious|time to|sanity)\b"
    r"|(?:the )?<name> (?:\w+ )?(?:is|are|looks|seems|has|needs|will|might|may|keeps|got|was|feels)\b"
)
_PURPOSE = re.compile(
    r"\b(?:chang|refactor|renam|remov|delet|deprecat|debug|review|read|understand|learn|clean|audit|migrat|replac|"
    r"rewrit|rework|modif|edit|touch|fix|mov|split|extract|inlin|add|updat|upgrad|document|investigat|explor|dig|"
    r"look|work|writ|plan|break|brok|tweak|drop|port|onboard|new|curious|wonder|forg[eo]t|remember|lost|confus|"
    r"trac|chas|hunt|bug|ticket|pr|impact|sure|safe|going away|go away|dead|unused|check|question|help|stuck|"
    r"mock|patch|swap|simplif|tidy|tidi|get rid|getting rid|retir|kill|find|know|familiar|head around|mess|join|"
    r"deprecation|estimat|scop|suspect|think|study|studi|cleanup|overhaul|untangl|mak|map|see|"
    "subclass|extend|optimi[sz])"
    r"(?:e|es|ed|ing|s|y|ied|ying|ging|ped|ping|ting|ion|ation|en|ten|k|king)?\b"
)
_CONDITION = re.compile(
    r"\b(?:only|except|excluding|exclude|ignore|ignoring|skip|skipping|omit|without|ones|those|outside|interested|"
    r"care|limit|restrict|filter|leave|leaving|but not|who|which|where|how many|whose|direct|directly|indirect|"
    r"indirectly|transitive|transitively|levels|hops|depth|count|number|public|private|async|sorted)\b"
)
# These begin a circumstance (`when debugging is on`), or a part of the question itself.
_CIRCUMSTANCE = re.compile(
    r"(?:in|on|at|during|under|when|whenever|while|if|since|after|until|with|from|by|according|assuming|as|that|and|or|"
    r"but|what|how|why|is|are|does|do|did|was|were|has|have|not|no|the|a|an|all|any|to|of|find|"
    "show|list|check|look|see|they|each|these|"
    r"trace|map|\w+ed|\w+ly|\w+s|<name>|\W+)(?= |$)"
)
_STRUCTURE = re.compile(r"\b(?:call|import|subclass|inherit|overrid|method|function|class|test|file|module|that)")
_WISH = re.compile(r"\b(?:want|need|mean|after|looking for|like|prefer|just|must|should)\b")
_MOST_WORDS = 25


def is_motive(words: Sequence[str]) -> bool:
    """Whether these words, with `<name>` for each name, speak of the asker's own task and narrow nothing."""
    text = " ".join(words)
    if len(words) > _MOST_WORDS or "?" in words:
        return False
    if _CONDITION.search(text):
        return False
    if _PURPOSE.search(text):
        return bool(_SPEAKER.match(text)) or not (_CIRCUMSTANCE.match(text) or _STRUCTURE.search(text))
    return bool(re.match(r"(?:i|we) (?:am|are|have|was|were|keep)\b|(?:if|when|before) (?:i|we) \w+ <name>$", text))


def is_small_talk(words: Sequence[str], is_before_but: bool) -> bool:
    """Whether a whole sentence before the question, such as `Noob here.`, has no bearing on it."""
    text = " ".join(words)
    is_unrelated = "<name>" not in words and not _CONDITION.search(text) and not _STRUCTURE.search(text)
    return len(words) <= _MOST_WORDS and is_unrelated and (is_before_but or not _CIRCUMSTANCE.match(text))


def is_remark(words: Sequence[str]) -> bool:
    """Whether these words are a statement about the asker or a name, which says nothing of the rows wanted."""
    text = " ".join(words)
    is_statement = re.match(
        r"(?:(?:so|ok|hi|hey|,) )*(?:(?:i|we|my|our|someone|an?|there) |(?:the )?<name> [a-z])", text
    )
    is_unrelated = not (_CONDITION.search(text) or _STRUCTURE.search(text) or _WISH.search(text))
    return bool(is_statement) and is_unrelated and len(words) <= _MOST_WORDS and "?" not in words
