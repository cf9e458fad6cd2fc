"""Input formats that announce themselves, named as `--input-format` names them.

Each module has a `TITLE`; `recognises(source) -> bool`, which looks at `source.head` and `source.name`; and
`read(source) -> Iterator[Record]`, which refuses a file of another format. Those of alignments also have
`alignments(source) -> list[list[Row]]`. All are imported whenever a file is read, so they import their libraries
inside `read`.
"""
