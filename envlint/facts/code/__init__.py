"""The code that a rollout wrote: where it is, and what it does to the tests."""
