"""Derives what a variant's replay must change from the recording, and compares the replay with that."""
