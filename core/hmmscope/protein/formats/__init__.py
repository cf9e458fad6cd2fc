"""Input formats that announce themselves. What none of them recognises is read by `io.sequences`.

Each module has `recognises(source) -> bool`, which looks at `source.head`, and `read(source) -> Iterator[Record]`.
All are imported whenever a file is read, so they import their libraries inside `read`.
"""
