"""What the rewards of a run show, once all its rollouts are known."""
