"""Tables as people lay them out.

A file becomes a `sheet` of typed cells. `blocks` cuts the sheet into tables, `layouts` finds the ways in which one
can be read, `table` gives it named columns, and `selection` makes data of some of them. A step that has more than one
sensible answer raises an AmbiguityError, which one of the `hints` settles.
"""
