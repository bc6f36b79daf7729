"""Readers of text, settings, structured data, databases, mail and archives."""
