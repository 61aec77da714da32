"""One module for each kind of splat file. Their readers raise ValueError with the cause."""
