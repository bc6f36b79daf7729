"""Values, locations and differences formatted for failure messages."""
