"""Wordings with a cheap reading that no one means, and the glosses and turns of phrase that lie close to them."""

import pytest

from codewitness.answering.understand import understand


@pytest.mark.parametrize(
    ("question", "plainly"),
    [
        ("what specialises Item (subtypes, I mean)", "subclasses of Item"),
        ("users of Book (constructor calls)", "who instantiates Book"),
        ("who uses late_fee (I mean calls it)", "who calls late_fee"),
        ("what does lend depend on (functions it calls)", "what does lend call"),
        ("what does Item define? list the methods", "methods of Item"),
        ("who invokes rate? Function names only.", "which functions call rate"),
        ("who invokes rate? A list is fine", "who calls rate"),
        ("who invokes rate? Function names are enough.", "which functions call rate"),
        ("rate invocations, per caller", "who calls rate"),
        ("which files depend on json through an import", "who imports json"),
        ("callers of rate and late_fee (must call both)", "who calls both rate and late_fee"),
        ("who calls rate and late_fee (either is fine)", "who calls rate or late_fee"),
        ("who calls rate, as long as they call late_fee", "who calls both rate and late_fee"),
        ("who calls rate, unless it calls late_fee", "who calls rate but not late_fee"),
        ("the overlap between callers of rate and callers of late_fee", "who calls both rate and late_fee"),
        ("anything async among the functions of desk.py", "functions that are async and are in desk.py"),
        ("who calls take_back in async functions", "functions that call take_back and are async"),
        ("two-hop upstream callers of rate", "callers of rate within 2 steps"),
        ("direct upstream callers of rate", "who calls rate"),
        ("callers of rate within 2 hops, recursively", "callers of rate within 2 steps"),
        ("callers of rate, and one level above that", "callers of rate within 2 steps"),
        ("who calls rate via a chain of length 2 or less", "callers of rate within 2 steps"),
        ("who calls rate? don't go transitive", "who calls rate"),
        ("the chain of parents of Novel", "ancestors of Novel"),
        ("classes in the hierarchy of Item", "classes that inherit from Item"),
        ("decendants of Item", "subclasses of Item"),
        ("the one caller of summary", "who calls summary"),
        ("what calls does lend have", "what does lend call"),
        ("who invokes close on Desk", "who calls Desk.close"),
        ("lru_cache-decorated functions", "functions decorated with @lru_cache"),
        ("which .py files import json", "which python files import json"),
        ("rate is reached directly from which functions", "which functions call rate"),
        ("Item.describe has overrides in which methods", "which methods override Item.describe"),
        ("where do Book instances come from", "who instantiates Book"),
        ("who calls the Book constructor", "who instantiates Book"),
        ("who calls rate and who calls late_fee", "who calls rate or late_fee"),
        ("callers of rate but not callers of late_fee", "who calls rate but not late_fee"),
        ("methods of Desk and methods of Shelf", "methods of Desk or Shelf"),
        ("functions in desk.py, not methods", "top-level functions in desk.py"),
        ("functions in desk.py, excluding methods and async ones", "top-level sync functions in desk.py"),
        ("what methods does Film inherit", "inherited methods of Film"),
        ("callers(rate)", "who calls rate"),
        ("who provides a custom version of Item.describe", "what overrides Item.describe"),
        ("which classes supply their own Item.describe", "which classes override Item.describe"),
        ("what does lend call (only things defined in this repo)", "what does lend call"),
        ("what gets called when lend runs", "what does lend call"),
        ("the class hierarchy rooted at Item", "subclasses of Item"),
        ("who depends on rate through a call chain of length 2", "callers of rate within 2 steps"),
        ("where does desk.py call rate", "callers of rate in desk.py"),
        ("where does take_back call rate", "callers of rate that call late_fee"),
        ("Item subclasses having an explicit describe", "subclasses of Item that define describe"),
        ("instances of Book", "who instantiates Book"),
        ("in which file will I find rate", "where is rate defined"),
        ("functions with lru_cache", "functions decorated with @lru_cache"),
        ("functions in fees.py without lru_cache", "functions in fees.py not decorated with @lru_cache"),
        ("intersect callers of rate with callers of late_fee", "who calls both rate and late_fee"),
        ("apart from Book and its subclasses, which classes are in items.py", "classes named Item, Film or Shelf"),
        ("methods of Book and its subclasses", "methods of Book or Novel"),
        ("one step down from late_fee: which functions are called?", "what does late_fee call"),
        ("which .py file declares late_fee", "where is late_fee defined"),
        ("I found late_fee used in take_back. Where else?", "who uses late_fee, except take_back"),
        ("rate is called in desk.py. Anywhere else?", "callers of rate outside desk.py"),
        ("take_back calls late_fee. Who else?", "who calls late_fee, except take_back"),
        ("who else calls late_fee", "who calls late_fee"),
        ("is lend the only caller of rate?", "who calls rate"),
        ("were is rate caled", "who calls rate"),
        ("where's rate getting called", "who calls rate"),
        ("what in here is invoking rate", "who calls rate"),
        ("do we decorate something with @lru_cache", "functions decorated with @lru_cache"),
        ("from what class is Novel directly derived", "the parent class of Novel"),
        ("which Book or Film subclasses exist", "subclasses of Book or Film"),
        ("files where math and os are both imported", "files that import both math and os"),
        ("inbound call edges for rate", "who calls rate"),
        ("inbound imports of library.fees", "who imports library.fees"),
        ("outgoing imports for library.desk", "what does library.desk import"),
        ("rate is called from other files than fees.py by which functions", "callers of rate outside fees.py"),
        ("Item subclasses with no describe declared in their own body", "subclasses of Item that lack describe"),
        ("does desk.py create Book anywhere? In which functions?", "who instantiates Book"),
        ("which file would I edit to change late_fee", "where is late_fee defined"),
        ("who called rate", "who calls rate"),
        ("from which functions is called rate", "which functions call rate"),
        ("Item class, all methods", "methods of Item"),
        ("what has an import on library.fees", "who imports library.fees"),
        ("rate calls that are not in desk.py - which functions make them?", "callers of rate outside desk.py"),
        ("We need to drop SHA-1. Which functions call rate?", "which functions call rate"),
        ("who has `extends Item` right in their class declaration?", "direct subclasses of Item"),
        ("who calls late_fee, not counting files that import json", "callers of late_fee outside desk.py"),
        ("who calls late_fee, except in *_fees.py files", "callers of late_fee outside tests/"),
        ("in what functions does a call to rate appear?", "which functions call rate"),
        ("classes for which Item is a direct base", "direct subclasses of Item"),
        ("which modules appear in the import statements of desk.py", "what does desk.py import"),
        ("functions having a call chain of length 2 or less to rate", "callers of rate within 2 steps"),
        ("restrict to the reports package (library/reports): who calls late_fee", "callers of late_fee in daily.py"),
        ("has any subclass overridden Item.describe? Show me the override.", "what overrides Item.describe"),
    ],
)
def test_a_turn_of_phrase_is_read_as_the_plain_question_is(ask, question, plainly):
    answer, plain = ask(question), ask(plainly)
    assert answer.outcome == plain.outcome == "answered"
    assert answer.route == "analysis"
    assert answer.rows == plain.rows != []


@pytest.mark.parametrize(
    "question",
    [
        "subclasses of Item and their methods",
        "Item's methods and what they call",
        "what does lend call, and who calls it",
        "who calls rate? and late_fee?",
        "who calls rate in one file",
        "leaf subclasses of Item",
        "what does Novel inherit from Item",
        "which methods of Item are called by users",
        "the call graph of lend",
        "lend's calls",
        "We are deprecating rate. Who is still on it?",
        "the public API of fees.py",
        "who calls low-level",
        "classes with lru_cache",
        "methods of Item with staticmethod",
        "the callers of rate with the callers of late_fee",
        "subtract the callers of rate from the callers of late_fee",
        "is rate only called by lend?",
        "does lend only call rate?",
        "functions that are called only from take_back",
        "functions that call only rate",
        "I am editing take_back. It calls rate. What else?",
    ],
)
def test_a_reading_that_no_one_means_is_not_claimed(session, question):
    assert understand(session, question).call is None


def test_sorting_leaves_nothing_out_but_a_superlative_does(ask):
    everything = ask("functions in library/").rows
    assert len(ask("functions in library/ sorted by length").rows) == len(everything) > 10
    assert len(ask("functions in library/, longest first").rows) == len(everything)
    assert len(ask("the longest functions in library/").rows) == 10
