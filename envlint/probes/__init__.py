"""Made-up replies, sent to any grader."""
