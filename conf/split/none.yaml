# Tests on every row. For eval.py.
name: none
