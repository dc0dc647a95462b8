from tests.resolve.helpers import build


def gaps(text, cause):
    return [gap for gap in build(text).gaps if gap.cause == cause]


def test_a_syntax_error_keeps_the_names_that_it_hides():
    [gap] = gaps("--- a.py\ndef whole():\n    seen()\n\ndef half():\n    lost(1, ]\n", "syntax_error")
    assert (gap.line, dict(zip(gap.names, gap.lines, strict=True))["lost"]) == (5, 5)
    assert "seen" not in gap.names


def test_valid_code_that_recovery_reads_whole_is_no_gap():
    assert gaps("--- a.py\nclass Box[T=int]:\n    pass\n", "syntax_error") == []


def test_a_member_of_an_unknown_value_is_a_gap_and_one_of_a_known_value_is_not():
    text = "--- a.py\nimport os\nclass A:\n    size = 1\ndef f(x, a: A):\n    return x.width, a.size, os.sep\n"
    assert [gap.names for gap in gaps(text, "unresolved_uses")] == [("width",)]


def test_an_unbound_call_keeps_the_class_that_lacks_the_member():
    graph = build("--- a.py\nclass A:\n    def f(self, x, g):\n        self.m()\n        x.m()\n        g()\n")
    found = [(call.name, call.is_member, call.receiver) for call in graph.unresolved]
    assert found == [("g", False, ""), ("m", True, "Class:a.py:A"), ("m", True, "")]


def test_a_base_that_is_made_at_run_time_keeps_its_names():
    [gap] = gaps("--- a.py\ndef make(wrap, mod):\n    class B(wrap(mod.Base)): ...\n", "runtime_value")
    assert gap.names == ("wrap", "Base") and "INHERITS_FROM" in gap.hides


def test_a_base_that_says_nothing_of_a_type_is_still_known():
    text = "--- a.py\nfrom typing import Generic\nclass A(object): ...\nclass B(Generic[T]): ...\n"
    assert gaps(text, "runtime_value") == []
