"""Charts that change rarely: one HoloViews description, drawn by Bokeh on screen and by matplotlib in print."""
