"""Readers of spreadsheets, text documents and presentations."""
