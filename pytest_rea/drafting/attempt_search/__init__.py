"""Searches for the draft settings under which a labelled attempt gets its label."""
