"""The evaluator. Standard library only: a bundle's `verify.py` is these modules, joined in import order.

So top-level names are unique across the package, and its modules import each other only by `from ... import name`.
"""
