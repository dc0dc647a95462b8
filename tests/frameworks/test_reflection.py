import pytest

from tests.resolve.helpers import build

CART = "--- a.py\nimport os\nclass Cart:\n    def save(self): ...\ndef run(cart: Cart, thing, name):\n    "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CART + "getattr(cart, 'save')()", [(("save",), "Class:a.py:Cart")]),
        (CART + "return getattr(cart, name)", [(("*",), "Class:a.py:Cart")]),
        (CART + "return getattr(thing, f'on_{name}')", [(("on_*",), "")]),
        (CART + "step = getattr(thing, name)\n    step()", [(("*",), "")]),
        (CART + "globals()['do_' + name]()", [(("do_*",), "Module:a.py")]),
        (CART + "return getattr(thing, name)", []),
        (CART + "getattr(os, name)()", []),
        ("--- a.js\nclass A { go(name) { this[name]() } }", [(("*",), "Class:a.js:A")]),
        ("--- a.js\nfunction all(steps, at) { steps[at]() }", []),
        ('--- A.java\nclass A { void f(Class<?> c) { c.getMethod("save"); } }', [(("save",), "")]),
        ("--- A.java\nclass A { void f(String name) { Class.forName(name); Charset.forName(name); } }", [(("*",), "")]),
        ("--- A.java\nclass A { void f(String name) { Charset.forName(name); } }", []),
        ("--- a.rb\ndef run(thing)\n  thing.public_send(:save)\nend", [(("save",), "")]),
    ],
)
def test_a_look_up_by_name_is_a_gap_for_what_it_may_find(text, expected):
    assert [(gap.names, gap.receiver) for gap in build(text + "\n").gaps if gap.cause == "reflection"] == expected
