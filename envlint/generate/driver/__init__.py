"""Runs the installed `vf-eval` with the flags that suit its release, or plays scripted rollouts.

This package runs in the environment's own Python, where envlint may not be installed. So it imports
only the standard library, verifiers and its own modules (by relative imports), and it must work on
Python 3.10. process.py starts it, and run_folder.py parses the lines that it prints.
"""
