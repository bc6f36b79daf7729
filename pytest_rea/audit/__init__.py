"""Altered copies of the end state, to find what a task wrongly passes or fails. It shares no guess with drafting."""
