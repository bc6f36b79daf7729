"""Drafts a task from a recorded edit: classifies each change, then generates checks and guards."""
