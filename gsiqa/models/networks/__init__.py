"""Networks: plain modules from named, normalised views to an `Output`.

One that can take its authors' checkpoints has a `from_authors(state)` method.
"""
