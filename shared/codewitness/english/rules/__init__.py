"""The grammar. `parser` explains how a rule is written; a word of `small_words` gives its action no argument.

Each rule must be needed by a question in `tests/english/questions/`. Before adding one, try to widen another.
"""

from codewitness.english.rules import (
    data_model,
    discourse,
    modifiers,
    noun_phrases,
    properties,
    questions,
    requests,
    verb_phrases,
    web,
)

_MODULES = (noun_phrases, verb_phrases, properties, modifiers, questions, discourse, requests, web, data_model)
RULES = [rule for module in _MODULES for rule in module.RULES]
