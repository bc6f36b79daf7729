"""The trial report, as data and as an HTML page."""
