"""Rules for the second try alone. Each would compete with a plain reading, where there is one."""

from __future__ import annotations

from codewitness.english.meanings import IT, Owner, inverse, related
from codewitness.english.parser import Rule
from codewitness.english.rules.discourse import BREAK, Context
from codewitness.english.rules.questions import group, whatever

RULES = [
    Rule("opening", "REMARK", Context, 1.5),
    Rule("opening", f"{{with}}? top_modifier {BREAK}", cost=0.8),
    Rule("sequel", f"{BREAK} LEAD* top_modifier", cost=0.8),
    Rule("core", "asker DO? VERB", lambda head, verb: group(head, related(verb, IT)), 0.5),
    Rule("core", "BE? VERBED {by|from} WHO?", lambda verb: whatever(related(verb, IT)), 0.5),
    Rule("core", "VERB {what|whom}", lambda verb: whatever(related(inverse(verb), IT)), 0.5),
    Rule("group", "asker {has} named", lambda head, owner: group(head, Owner(owner)), 0.8),
    Rule("action", "DEED {by|via|through} participle", lambda _, means: means, 1),
]
