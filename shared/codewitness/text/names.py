"""Identifiers in any text."""

import re

NAME = re.compile(r"[^\W\d]\w*")
