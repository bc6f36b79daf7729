"""`describe` and `--portable`: the draft that the specification defines, in the checks that REA takes."""
