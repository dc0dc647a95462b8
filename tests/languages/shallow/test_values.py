from codewitness import languages
from codewitness.graph.facts import Op
from tests.resolve.helpers import build, edges


def plain(facts, index):
    expr = facts.exprs[index]
    if expr.op == Op.DEFINITION:
        return "block"
    parts = [plain(facts, each) for each in expr.parts]
    if expr.op == Op.KEYWORD:
        return {expr.text: parts[0]}
    return expr.text if expr.op == Op.ATTRIBUTE else parts or expr.text


def last_call(dialect, source):
    facts = languages.extract(dialect, source, timeout=30)
    return plain(facts, max(at for at, each in enumerate(facts.exprs) if each.op == Op.CALL))


def test_ruby_arguments_keep_symbols_hashes_and_the_block():
    found = last_call("ruby", 'get "/a/#{B}" => "c#d", only: %i[e f], :on => :member do end')
    assert found == ["get", [["/a/", "B"], "c#d"], {"only": ["e", "f"]}, {"on": "member"}, "block"]
    assert last_call("ruby", "run(<<~SQL, 'b')\n a\nSQL\n") == ["run", "\n a\n", "b"]
    assert last_call("ruby", "self.table_name = 'a'") == ["table_name=", "a"]


def test_php_arguments_keep_arrays_classes_and_closures():
    found = last_call("php", "<?php R::get('/a' . B, [C::class, 'd'], ['e' => true], f: fn() => 1);")
    assert found == ["get", ["/a", "B"], ["C", "d"], ["e", "true"], {"f": "block"}]


def test_an_annotation_keeps_its_arguments_and_is_no_call():
    source = '@Mapping("/a", method = [Verb.GET])\nclass A\n'
    assert last_call("kotlin", source) == ["Mapping", "/a", {"method": ["GET"]}]
    graph = build({"A.kt": source})
    assert not edges(graph, "CALLS")
    assert not graph.unresolved
