summary: A right answer goes unpaid for want of a tool call or a format
# Tried after correct-unpaid/_missed, so every unpaid right answer here has one of these excuses.
cases:
  - if: in_format
    severity: note
    means: The unpaid right answers never called a tool that every paid one did.
    message: "{count(in_format, 'rollout')} gave the gold answer and went unpaid. They never called {needed_tool}, which every paid one did."
    evidence: in_format
    fix: Nothing, if the task is to call {needed_tool}.
  - if: unpaid
    severity: note
    means: The unpaid right answers ignore a format that the prompt states and the paid replies keep to.
    message: "{count(unpaid, 'rollout')} gave the gold answer outside the format that the prompt asks for, and went unpaid."
    evidence: unpaid
    fix: Nothing, if the format is meant to be strict. Otherwise let the parser accept this form.
