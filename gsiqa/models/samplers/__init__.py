"""A sampler is a model's whole input protocol: which pixels it sees, and how they are scaled."""
