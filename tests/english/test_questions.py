"""Holds the grammar to the questions in `questions/`, and keeps it free of rules that none of them needs."""

from contextlib import ExitStack

import pytest

from codewitness.english import reading, understand
from codewitness.english.costs import SLIGHT
from codewitness.english.lexicon import LEXICON
from codewitness.english.parser import Grammar
from codewitness.english.rules import RULES
from codewitness.english.small_words import SMALL_WORDS
from tests.english import corpus

CASES = corpus.load()


class TracedCost(float):
    """A cost that remembers the rules whose costs were added up to make it."""

    def __new__(cls, value, rules):
        cost = super().__new__(cls, value)
        cost.rules = rules
        return cost

    def __add__(self, other):
        return TracedCost(float(self) + float(other), self.rules | getattr(other, "rules", set()))

    __radd__ = __add__


class Bench:
    """The grammar, with a switch on each rule."""

    def __init__(self, readers):
        self.switched_off = set()
        self.grammar = Grammar(map(self._switchable, RULES), LEXICON, SMALL_WORDS)
        self._readers = readers
        self._readings = {}

    def _switchable(self, rule):
        def action(*parts):
            return None if rule in self.switched_off else rule.action(*parts)

        return rule._replace(action=action, cost=TracedCost(rule.cost, {rule}))

    def reading(self, case):
        if case not in self._readings:
            self._readings[case] = understand(self._readers[case.projects], case.question)
        return self._readings[case]

    def is_needed(self, rule):
        users = [case for case in CASES if rule in getattr(self.reading(case).cost, "rules", ())]
        self.switched_off = {rule}
        try:
            return any(map(self._is_read_worse, sorted(users, key=lambda case: len(case.question))))
        finally:
            self.switched_off = set()

    def _is_read_worse(self, case):
        """Whether it is now read otherwise, or only by taking a liberty such as passing over a word."""
        before, after = self.reading(case), understand(self._readers[case.projects], case.question)
        return after.call != before.call or after.cost - before.cost > 2.5 * SLIGHT


@pytest.fixture(scope="module")
def bench(indexed):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        selections = {case.projects for case in CASES}
        bench = Bench({projects: stack.enter_context(indexed.session(projects)) for projects in selections})
        patch.setattr(reading, "grammar", lambda: bench.grammar)
        yield bench


@pytest.mark.parametrize("topic", sorted({case.topic for case in CASES}))
def test_each_question_gets_its_interpretation(bench, topic):
    cases = [case for case in CASES if case.topic == topic]
    found = [(case.question, corpus.interpretation_of(bench.reading(case))) for case in cases]
    assert found == [(case.question, case.interpretation) for case in cases]


@pytest.mark.slow
def test_every_rule_is_needed_by_some_question(bench):
    assert [f"{rule.symbol}: {rule.items}" for rule in RULES if not bench.is_needed(rule)] == []
