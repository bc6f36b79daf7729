"""Mutated copies of the end state, which the audit grades."""
