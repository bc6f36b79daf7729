"""The lines of `rea diff`: the changes to one file, grouped and worded as a person would see them."""
