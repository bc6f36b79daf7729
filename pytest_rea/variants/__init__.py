"""Generates a verified task for each row of a family's parameters."""
