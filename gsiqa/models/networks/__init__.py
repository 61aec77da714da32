"""Networks: plain modules from named, normalised views to an `Output`.

One that can learn `data.scores` takes `further_scores`, and returns `Output.from_columns`.
One that can take its authors' checkpoints has a `from_authors(state)` method.
`fold()` and `autocast_parts` make scoring faster: see `backbones.folding.for_scoring`.
"""
