"""Translates the actions that models emit, in their own formats, to native steps."""
