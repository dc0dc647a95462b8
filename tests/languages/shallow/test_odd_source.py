import random

import pytest

from codewitness.graph.vocabulary import SCHEMA
from tests.resolve.helpers import build, edges, node

MISREAD = {
    "a.scala": "class Cart\n  extends Base\n  with Priced\n{\n  def total(): Int = 1\n}\n",
    "a.kt": "actual class Cart\ninternal actual constructor(\n  val size: Int,\n) : Base {\n  fun total() {}\n}\n",
    "b.kt": "interface Other { fun total() }\nclass Cart { fun total() {} }\n",
    "a.swift": "class Cart {\n  func f() {\n    switch x {\n    #if os(iOS)\n    case A.b:\n      g()\n    #endif\n"
    "    default:\n      g()\n    }\n  }\n  func total() {}\n}\n",
    "a.cpp": "class API Cart {\n public:\n  LIB_CONSTEXPR Cart() : n(0) {}\n  int total() { return 1; }\n};\n",
}

SOURCES = {
    "c": '#include "a.c"\ntypedef struct A A;\ntypedef B C; typedef C B;\nstatic A *f(B b, int '
    "(*g)(void)) { b.x(); return f(b, g); }\n",
    "cpp": "namespace n { using namespace n; struct A : A { A(); A f(); }; A A::f() { A a(1); return a.f().f(); } }\n",
    "php": "<?php namespace N; use N\\{A as B}; class A extends B { function f(A $a) { $b = "
    "$b->f(); parent::f(); } }\n",
    "rb": "require 'a'\nmodule M\n  include M\n  class M::A < A\n    def self.f(a) = new(a).f "
    "{ |b| b.g }\n  end\nend\n",
    "kt": "package p\nimport p.*\nclass A(val a: A) : A() {\n  fun A.f(): A {\n    val b = b.f "
    "{ it }\n    return a.f()\n  }\n}\n",
    "scala": "package p\nimport A._\nimport B.{C => B}\nobject A extends A { def apply(a: "
    "A)(b: A): A = new A { A(a)(b) } }\n",
    "swift": "import A\nextension A: A {\n  init(_ a: A) { let b = try A(a).f(x: 1) { $0 } }\n}\nclass A: A {}\n",
    "dart": "import 'a.dart' as p;\nexport 'a.dart';\npart 'a.dart';\nclass A extends A { "
    "A.n(); A f() => p.A.n().f(g()); }\n",
    "lua": 'local M = require("a")\nlocal N = M.N\nfunction M.N:f(a) local t = { g = '
    "function() self:f() end } end\nreturn M\n",
}


@pytest.mark.parametrize("path", MISREAD)
def test_a_class_keeps_its_methods_where_the_grammar_stumbles(path):
    graph = build({path: MISREAD[path]})
    assert ("Cart", "Cart.total") in edges(graph, "DEFINES")
    lines = MISREAD[path].split("\n")
    assert "total()" in lines[node(graph, "Cart.total")["start_line"] - 1]


@pytest.mark.parametrize("extension", SOURCES)
def test_circular_and_damaged_source_gives_a_well_formed_graph(extension):
    text, chance = SOURCES[extension], random.Random(0)
    cuts = [(start := chance.randrange(len(text)), start + chance.randrange(12)) for _ in range(40)]
    for damaged in [text, "", *(text[:start] + text[end:] for start, end in cuts)]:
        graph = build({f"a.{extension}": damaged})
        labels = {each.id: each.label for each in graph.nodes}
        for edge in graph.edges:
            assert (labels[edge.source], labels[edge.target]) in SCHEMA.relationships[edge.label].endpoints
