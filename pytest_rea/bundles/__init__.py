"""A validated task to a runner's directory."""
