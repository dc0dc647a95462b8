"""Finds what untyped code calls, by following values through the whole project.

    def render(widget):      # `page` passes a Table,
        widget.draw()        # so this calls Table.draw
    def page():
        render(Table())

The resolver looks from a use back to a definition, and cannot see who calls `render`. So each linked file is summed up
(`Policy.summarise`), and the summaries are solved together. No file's summary depends on its users.

A `Solver` follows the values of one file. It is built in layers: `FileCells`, then `Containers`, then `Objects`. It
asks the `Program` about classes and functions. Values pass between files through `slots`, which also explains how an
update skips most files. `solving` runs it all, and `binding` turns the outcome into edges.
"""
