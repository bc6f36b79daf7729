"""Converts the stored formats of earlier releases to the current ones. No other package knows the earlier formats."""
