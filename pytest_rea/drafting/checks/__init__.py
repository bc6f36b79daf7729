"""Generates the checks of a task from a classification."""
