"""The names and types of the JDK's common classes, through which a project's own types flow."""

from __future__ import annotations

from typing import Final

from codewitness.resolve.catalog import Catalog
from codewitness.resolve.values import Instance

JDK: Final = Catalog(__package__, "jdk.txt")
OBJECT: Final = Instance("java.lang.Object")
