"""The formats whose rows take more than a mapping to read."""
