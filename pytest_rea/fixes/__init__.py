"""A tried check for each fault that the audit finds."""
