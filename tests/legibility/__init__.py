"""The `legibility` reading, the `legible` guard, and the harmless changes that the guard makes safe."""
