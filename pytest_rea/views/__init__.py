"""A file's bytes as a typed view, one module a format."""
