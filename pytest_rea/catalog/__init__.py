"""A repository of tasks: their metadata, their selection, and cached verdicts on them."""
