import random

from codewitness.graph.vocabulary import SCHEMA
from tests.resolve.helpers import build

TANGLED = """\
global using static N.A<int>; using X = X.Y; using N;
var (p, (q, _)) = F(x => x, out var z, name: new() { A = { 1 }, [2] = 3 }); a?.B?[0].C<int>()!.D();
var r = o switch { A<int> { B.C: > 1 } b when b.D => $"{b:x}", [var e, ..] or (var m, _) => new { e, K = 1 } };
var s = from a in b join c in d on a equals c into g let h = 1 group a by h into k select k with { A = 1 };
foreach (var (i, j) in s) try { goto end; } catch (E e) { end: yield return (e as X)?.Y ?? default; }
namespace N {
    [A(1, B = 2)] partial class A<T>(T t) : B<A<T[]>>(t), A<T>.I where T : A<T> {
        interface I : I { int P { get; } }
        int I.P => this[1] + this; (int, T U) this[int i] { set => F(value); }
        public static implicit operator A<T>(A<A<T>> a) => a;
        A<A<U>> F<U>(U u, params U[] more) where U : U { var v = v.F(F(u)); return F(() => new(), [v, ..more]); }
    }
    partial class A<T> { event D E; A() : this() {} }
    class B<T> : A<B<T>> {} record R(R Next) : R(Next); enum E { A = A } delegate D D(D d);
    static class S { extension<T>(T it) { public T M() => it.M().M(); } }
}
"""


def test_circular_and_damaged_source_gives_a_well_formed_graph():
    chance = random.Random(0)
    cuts = [(start := chance.randrange(len(TANGLED)), start + chance.randrange(12)) for _ in range(40)]
    for damaged in [TANGLED, "", *(TANGLED[:start] + TANGLED[end:] for start, end in cuts)]:
        graph = build({"a.cs": damaged})
        labels = {each.id: each.label for each in graph.nodes}
        for edge in graph.edges:
            assert (labels[edge.source], labels[edge.target]) in SCHEMA.relationships[edge.label].endpoints


def test_an_attribute_with_arguments_is_no_call_even_in_a_file_with_no_other():
    graph = build({"a.cs": '[Table("doors"), Where(1), GetMethod("Open")] class Door { [Column("id")] int Id; }'})
    assert graph.calls.bound == graph.calls.external == graph.calls.unknown == 0
