"""A capture directory as files at a checkpoint, with roles, owned paths and the seed as shipped."""
