import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewitness.text.decoding import decode

TEXT = "def entrée():\n    return '€5 “net”'\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("#!/usr/bin/python\n# -*- coding: koi8-r -*-\nимя = 1\n", "koi8-r"),
        ("# vim: set fileencoding=shift_jis :\n表 = 1\n", "shift_jis"),
        ('<?xml version="1.0" encoding="windows-1251"?>\n<name>Омск</name>\n', "cp1251"),
        ("# coding: latin-1\nsaved_again = 'é'\n", "utf-8"),
        ("# coding: utf-8\nsaved_again = 'é'\n", "latin-1"),
        ("# coding: no-such\nx = 'é'\n", "latin-1"),
        ("# coding: zlib\nx = 'é'\n", "latin-1"),
        ("# coding: utf-16\nx = 'é'\n", "latin-1"),
        ("\n\n# coding: koi8-r\ntoo_late = 'é'\n", "latin-1"),
    ],
)
def test_a_coding_line_counts_where_it_can_be_true(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_stray_nul_or_an_end_of_file_mark_costs_nothing_else():
    assert decode("größe = 1 # \0!\n\x1a\0\0".encode()) == "größe = 1 #  !\n"


def test_binary_data_is_not_text():
    assert decode(random.Random(1).randbytes(3000)) is None


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"# coding: utf-7\n", b"# coding: unicode_escape\n\\ud800"]), st.binary())
def test_any_text_can_be_stored(start, data):
    stored = (decode(start + data) or "").encode()
    assert b"\0" not in stored
    assert b"\r" not in stored


@pytest.mark.parametrize(
    "text",
    [
        "def größe():\n    return 1\n",
        "def naïve(año): pass\n",
        "// © 2020 José\nclass A { void f() {} }\n",
        "def pâte(): return crème()\n",
    ],
)
def test_a_short_western_file_needs_no_coding_line(text):
    assert decode(text.encode("cp1252")) == text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(
        ["", "BM", "MZ", "GIF89a", "ID3", "RIFF", "OTTO", "+AGE-", "~{ab~}", "# coding: latin-1\n", "# coding: gbk\n"]
    ),
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cf"])),
)
def test_a_utf8_file_is_never_misread(start, rest):
    text = f"{start} = 1\nname = '{rest}'\n"
    assert decode(text.encode()) == text


def test_a_character_late_in_a_long_file_counts():
    text = "x = 1\n" * 100_000 + "größe = 2\n"
    assert decode(text.encode()) == decode(text.encode("cp1252")) == text
