"""A real application on an X display: launch, record, replay and serve."""
