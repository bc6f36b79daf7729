"""Isolation of an application from the task, from other episodes and from the user's files."""
