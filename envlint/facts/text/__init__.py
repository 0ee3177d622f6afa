"""What is read from the text of a prompt or a reply."""
