"""The pages of reviews and rules, with no script running."""

from codewitness.jobs.submit import Submitter
from codewitness.records.callers import SCHEDULER
from tests.api.viewer.helpers import Visitor, text_of
from tests.support import write_tree

RULED = """
    --- .codewitness.toml
    [[rules]]
    name = "vent: no callers"
    never = "functions that call vent"
    [[rules]]
    name = "vent"
    never = "functions that call heat"
    --- boiler.py
    def vent(): ...
    def heat(): vent()
"""


def test_each_rule_has_its_own_verdict_and_a_later_namesake_has_none(api, tmp_path):
    folder = write_tree(tmp_path / "boiler", RULED)
    api.witness.index(folder, project="boiler", vectors=False)
    check = Submitter(api.db, SCHEDULER).record_check("boiler")
    api.work()
    member = Visitor(api, api.new_key("member"))
    verdicts = text_of(member.get(f"/answers/{check.id}"))
    assert "vent: no callers broken Never" in verdicts and "vent kept Never" in verdicts
    assert check.id in member.get("/reviews").text

    api.witness.delete("boiler")
    api.witness.index(folder, project="boiler", vectors=False)
    assert check.id not in member.get("/reviews").text
