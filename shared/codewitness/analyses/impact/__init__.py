"""The analyses that take more than one logical form: impact, paths, tests, changes and surveys."""

from codewitness.analyses.analysis import Analysis

ANALYSES: tuple[Analysis, ...] = ()
