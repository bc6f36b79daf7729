"""The reader of Gnumeric workbooks."""
