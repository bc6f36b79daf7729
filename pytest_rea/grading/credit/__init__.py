"""What partial credit counts: the units of a view, and how many of them a check asks to have changed."""
