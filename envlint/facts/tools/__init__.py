"""What a rollout did with its tools, and what they replied."""
