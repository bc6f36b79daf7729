"""Decisions about generic XML, JSON, databases and settings, and about whole files."""
