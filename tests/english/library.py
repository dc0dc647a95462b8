"""A small lending library in Python, with a little Go and Java, in which every question has a known answer."""

TREE = '''
--- library/__init__.py
from library.desk import lend
--- library/items.py
from dataclasses import dataclass


class Item:
    def __init__(self, title):
        self.title = title

    def describe(self):
        return self._label()

    def _label(self):
        return self.title

    @property
    def is_short(self):
        return len(self.title) < 5

    @staticmethod
    def blank():
        return Item("")


class Book(Item):
    def describe(self):
        return "book " + super().describe()


class Novel(Book):
    def describe(self):
        return "novel"


class Film(Item):
    pass


@dataclass
class Shelf:
    number: int

    def close(self):
        pass
--- requirements.txt
pytz==2024.1
--- library/fees.py
import math
import os
from functools import lru_cache

GRACE_DAYS = 3


@lru_cache(maxsize=None)
def rate():
    """The fee for one day."""
    return float(os.getenv("RATE", "1"))


def late_fee(days):
    return math.ceil(_chargeable(days) * rate())


def _chargeable(days):
    return max(0, days - GRACE_DAYS)


def count():
    return 0
--- library/desk.py
import json

from library.fees import count, late_fee, rate
from library.items import Book, Item


def lend(item: Item, reader, days):
    if days > 30:
        raise ValueError(days)
    if not reader:
        raise ValueError(reader)
    note = item.describe()
    return json.dumps([note, rate()])


def take_back(days):
    return late_fee(days) + rate()


def acquire(title):
    return Book(title), count()


async def remind(reader):
    reader.close()
    return take_back(1)


class Desk:
    def close(self):
        return take_back(0)
--- library/reports/__init__.py
--- library/reports/daily.py
from library.desk import Desk
from library.fees import late_fee


def summary(desk: Desk):
    desk.close()
    return late_fee(2)


def nightly():
    return summary(Desk())
--- tests/test_fees.py
from library.fees import late_fee
from library.items import Film


class Short(Film):
    pass


def test_late_fee():
    assert late_fee(4) == 1
'''

OTHER_LANGUAGES = """
--- go.mod
module example.com/team/depot
--- store/store.go
package store

type Saver interface {
	Save() error
}

type Disk struct{}

func (d *Disk) Save() error { return d.flush() }

func (d *Disk) flush() error { return nil }

type Cached struct {
	Disk
}
--- main.go
package main

import "example.com/team/depot/store"

func keep(s store.Saver) { s.Save() }
--- src/main/java/org/depot/Crate.java
package org.depot;

public class Crate {
    public static Crate empty() { return new Crate(); }
    public void add(int size) { grow(); }
    public void add(String name) { grow(); }
    private void grow() {}
    void seal() { add(1); }
    void label() { add("x"); }
}
--- src/test/java/org/depot/CrateTest.java
package org.depot;

class CrateTest {}
"""


def names(record):
    """The names in the rows, each method after its class."""
    assert record.outcome == "answered" and record.route == "analysis", record.answer
    is_member = ("method", "constructor")
    return {
        ".".join(row["qualified_name"].split(".")[-2:]) if row["kind"] in is_member else row["name"]
        for row in record.rows
    }
