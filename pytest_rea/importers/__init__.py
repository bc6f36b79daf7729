"""Converts the tasks of other benchmarks to captures."""
