"""Starts Chromium without prompts or background traffic, and reads its open tabs."""
