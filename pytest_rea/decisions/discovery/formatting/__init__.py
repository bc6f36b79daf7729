"""Decisions about the formatting that an edit gave to existing text in a document or on a slide."""
