"""Records the input to a display, and converts it to the steps of a solution."""
