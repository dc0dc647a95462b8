from codewitness.answer import Answer, Notice, Record
from codewitness.answering.replay import compare


def test_rows_that_were_picked_without_sorting_cannot_be_compared():
    fields = {"id": "1", "question": "q", "status": "succeeded", "caller": "c", "created_at": "", "outcome": "answered"}
    sorted_rows = Record(rows=[{"n": 1}], **fields)
    sample = Record(rows=[{"n": 1}], caveats=[Notice("not_repeatable", "")], **fields)
    again = Answer(outcome="answered", rows=[{"n": 2}])
    assert compare(sorted_rows, again)["reproduced"] is False
    assert compare(sample, again)["reproduced"] is None
