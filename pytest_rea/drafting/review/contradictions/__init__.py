"""Literals of a prompt that its recording contradicts, or that its seed already shows. No rule reads a language."""
