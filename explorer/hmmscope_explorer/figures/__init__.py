"""Results in, Bokeh figures out. Each works in a notebook too."""
