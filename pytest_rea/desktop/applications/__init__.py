"""The applications of a session: their packages, defaults, file handlers and launcher."""
