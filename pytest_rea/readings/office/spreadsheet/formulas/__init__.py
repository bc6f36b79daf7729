"""Parsing formulas, finding their inputs and calculating their results."""
