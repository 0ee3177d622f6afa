"""Find and read runs: one reader a format, all giving the same records."""
