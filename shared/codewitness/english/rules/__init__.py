"""The grammar. `chart` explains how a rule is written; a word of `small_words` gives its action no argument."""

from codewitness.english.rules import discourse, modifiers, noun_phrases, properties, questions, requests, verb_phrases

RULES = [
    *noun_phrases.RULES,
    *verb_phrases.RULES,
    *properties.RULES,
    *modifiers.RULES,
    *questions.RULES,
    *discourse.RULES,
    *requests.RULES,
]
