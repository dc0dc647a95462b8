"""Joins the facts of a project's files into its graph. It does no I/O and knows no syntax tree or language.

A language subclasses `policy.Policy`, which is built up in layers, each in a module of its own:
`expressions`, `names`, `members`, `calls`. `linker.Linker` runs the policies and collects the graph.
"""
