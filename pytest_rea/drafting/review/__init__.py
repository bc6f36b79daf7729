"""What an author should see of a recording: its diff, and where it contradicts the prompt."""
