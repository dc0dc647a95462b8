"""A second try at a question that the grammar cannot read as it stands.

It forgives slips of grammar and passes over more words, but only listed ones that neither narrow a question nor turn
it round. A word that is not known still leaves the question unread.
"""

from __future__ import annotations

from codewitness.english.lexicon import Entries
from codewitness.english.parser import NOISE, Wordings
from codewitness.english.small_words import SMALL_WORDS

_COST_OF_STAND_IN = 0.5
_STAND_INS = {
    "on": "of in to",
    "at": "in of",
    "for": "of",
    "of": "to",
    "to": "of",
    "into": "to",
    "onto": "to",
    "towards": "to",
    "toward": "to",
    "against": "to",
    "upon": "on",
    "having": "have",
    "whose": "which",
    "much": "many",
}
_LISTING = "(show|list|name|give|tell|print|find|see|get|identify|report|enumerate|collect|display)"
_MENDING = "(fix|update|change|check|review|touch|edit|migrate|adjust|revisit|look at|know about|be aware of|patch)"
_SPARE = (
    "a|an|is|are|be|been|being|doing|that|as",
    "appear|appears|appearing|(show|shows|turn|turns|pop|pops|come|comes|crop|crops) up|occur|occurs|happen|happens|"
    "exist|exists|come|comes|sit|sits|stand|stands|lie|lies|figure|figures|feature|features",
    f"{_LISTING} [me|us]|(i|we) [would|will] (need|want|like|love) [to (know|see|find)]|let me (know|see)",
    f"[that|which] [do|would|will] (i|we) [will|would] (need|have|want) to {_MENDING}|"
    f"[that|which] (must|should) (i|we) {_MENDING}",
    "(family|group|collection|set|list|lot|range|series|roster|inventory|rundown|catalogue|catalog|picture) of",
    "in (this|that) case|in (the|a) list|in (the|your) (answer|result|results|output)|as it stands|"
    "on (its|their) own|by (itself|themselves)|of any (kind|sort)|of course|in fact|to be (clear|exact|precise)",
    "statement|statements|expression|expressions|keyword|syntax|clause|clauses|edge|edges",
    "worth|alike|fresh|brand|very|quite|truly|merely|purely|strictly|explicitly|physically|textually|lexically|"
    "presently|yet",
)

_MORE_WORDS: dict[str, Entries] = {NOISE: {"|".join(_SPARE): 0.6}, "THAT": {"what": True}}
LOOSE_WORDS = {name: entries | _MORE_WORDS.get(name, {}) for name, entries in SMALL_WORDS.items()}


def loosened(wordings: Wordings) -> Wordings:
    """Each token's readings, and the words that people write it for."""
    return [
        [
            *readings,
            *(
                (other, cost + _COST_OF_STAND_IN)
                for word, cost in readings
                for other in _STAND_INS.get(word, "").split()
            ),
        ]
        for readings in wordings
    ]
