# The built-in rules at their defaults. It changes no value, so extending it undoes nothing.
version: 1
