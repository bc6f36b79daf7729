"""Repeated runs of an agent on a task, their outcomes and their reports."""
