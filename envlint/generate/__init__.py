"""Generate the shared cache by driving vf-eval: the only code that knows how verifiers is run."""
