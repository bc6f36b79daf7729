"""The check kinds. `grading/evaluate.py` dispatches to them."""
