"""Jupyter notebooks, which a snapshot stores as the script that `cells.as_script` makes of them."""

from dataclasses import replace

from codewitness.languages import python
from codewitness.languages.notebooks.magics import without_magics

DIALECTS = {"notebook": replace(python.DIALECTS["python"], prepare=without_magics)}
