"""The facts of a run with steps: a summary of each step, and how the figures move."""
