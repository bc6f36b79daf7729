"""Changes as a person would want to see them. The data's shape picks the form: cells, text or a picture."""
