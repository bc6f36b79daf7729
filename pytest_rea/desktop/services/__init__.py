"""Runs the services of a capture, such as a fixture site, where the agent can reach only their ports."""
