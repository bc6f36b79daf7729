"""The limits of a task file, which its schema, the migrations and the portable draft all observe."""

MAX_CHECKS = 1000
# The most checks that REA accepts in a task.
MAX_PORTABLE_CHECKS = 32
MAX_EXEMPTIONS = 500
MAX_ID_LENGTH = 64
