"""The rating test: what each rater sees in which order, their votes, and the page's server."""
