"""Joins the facts of a project's files into its graph. It does no I/O and knows no syntax tree or language.

A language subclasses `policy.Policy`, which is built up in layers, each in a module of its own:
`expressions`, `names`, `members`, `calls`. `linker.Linker` runs the policies and collects the graph.
"""

import sys

# The walks and the evaluator recurse, and bound their own depth. Those bounds, unlike the interpreter's, do not
# depend on how deep the caller's stack happens to be.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 12_000))
