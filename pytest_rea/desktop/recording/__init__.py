"""Recording a capture, an attempt or a re-save in a real application."""
