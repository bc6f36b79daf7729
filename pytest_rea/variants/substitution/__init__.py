"""Substitutes a row's values in text, files, steps and checks, each with its own escaping."""
