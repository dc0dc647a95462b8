import random

from codewitness.snapshot.column_index import ColumnIndex


def test_the_first_values_and_the_later_ones_are_found_alike():
    column = random.Random(1).choices(range(40), k=200)
    index = ColumnIndex(column)

    for value in [*range(50), *range(50)]:
        assert list(index.positions(value)) == [at for at, each in enumerate(column) if each == value]
