"""Each data set is a function from its options to a Manifest. Only these know folder layouts."""
