from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from codewitness_api.viewer.layers import arrange

NODES = st.integers(0, 7)


@given(st.lists(st.tuples(NODES, NODES), min_size=1, max_size=16, unique=True))
def test_nothing_overlaps_and_no_arrow_skips_a_column_whatever_the_loops(edges):
    layers = arrange(edges, lambda _: 10)
    levels = {node: level for level, column in enumerate(layers.columns) for node in column}
    for column in layers.columns:
        assert all(layers.middles[lower] - layers.middles[upper] > 9.99 for upper, lower in pairwise(column))
    for (source, target), way in layers.ways.items():
        assert {way[0], way[-1]} == {source, target}
        assert source == target or all(levels[right] == levels[left] + 1 for left, right in pairwise(way))
