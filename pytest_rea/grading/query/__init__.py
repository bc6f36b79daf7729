"""Pointers, selectors, patterns and cell addresses: how a check names values in a view."""
