"""A task as something to reset, step and grade, and adapters to other harnesses."""
