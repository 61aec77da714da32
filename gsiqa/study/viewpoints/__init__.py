"""Which views to rate: the selection of 3DGS-IEval-15K (Xing et al.), section 3.2."""
