"""The frame around the pages: a visitor's workspace and choices, links, jobs and serving."""
