"""The optional reviewer: asked a rule's question, and held to what it can quote."""
