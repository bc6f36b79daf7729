"""Reads the task definitions of OSWorld, and of benchmarks in its format, such as DeskCraft."""
