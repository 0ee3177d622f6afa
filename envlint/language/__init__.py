"""Strict YAML, JMESPath queries, expressions and message templates: checked once, then frozen."""
