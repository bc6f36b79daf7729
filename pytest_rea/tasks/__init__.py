"""The task file: its model, schema, refusals and validation."""
