"""How much of a run measuring looks at, so that its time stays linear whatever a file holds."""

REPLY_CHARS = 3000  # from the end of a reply
CLOSING_CHARS = 600  # the last sentences of a reply
PROMPT_CHARS = 20_000  # from each end of a prompt
TOOL_REPLY_CHARS = 200  # from the start of a tool's reply, to tell a failure
KEPT_CHARS = 200  # of an answer, a gold or an error, in the facts
DISTINCT_VALUES = 200  # replies of one tool, keys of `info`, rows and columns of a fit
COMPARED_GROUPS = 200  # for the figures that compare rollouts in pairs
COMPARED_ROLLOUTS = 16  # of each of those groups
