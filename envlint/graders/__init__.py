"""Load a grader of any kind, and have it score replies."""
