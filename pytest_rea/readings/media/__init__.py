"""Readers of pictures, drawings, PDFs, sound and video."""
