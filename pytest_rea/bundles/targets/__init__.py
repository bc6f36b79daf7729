"""The built-in export targets, one module for each runner."""
