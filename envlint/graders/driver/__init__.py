"""The part of envlint that runs in the grader's own Python, where envlint may not be installed.

So it imports only the standard library, the grader's framework and its own modules (by relative
imports), and it must work on Python 3.10. worker.py starts it, and reads the lines that it prints.
"""
