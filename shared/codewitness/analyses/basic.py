"""The analyses that are one logical form each."""

from __future__ import annotations

from codewitness.analyses.analysis import Analysis

ANALYSES: tuple[Analysis, ...] = ()
