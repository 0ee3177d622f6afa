"""Generate real rollouts with vf-eval, once, and keep them in a cache."""
