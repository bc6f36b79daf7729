"""Classifies each file and value of a recording as required, guarded or exempt."""
