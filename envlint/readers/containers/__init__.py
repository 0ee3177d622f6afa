"""The containers that rows are saved in. None of them knows what a row means."""
