"""How much of a run measuring looks at, so that its time stays linear whatever a file holds."""

REPLY_CHARS = 3000  # from the end of a reply
CLOSING_CHARS = 600  # the last sentences of a reply
LINE_END_CHARS = 80  # of its last line, to tell whether that stops in mid-sentence
LOOP_PROBE_CHARS = 40  # from its end, whose last repeat gives a loop's period
MARKER_LEAD_CHARS = 130  # before a marker in a prompt
GOLD_LEAD_CHARS = 90  # before the gold in a prompt or a tool's reply
WORD_PLACES = 20  # at which one word is looked at in a text
DISTINCT_TAGS = 8  # of one reply or prompt
PROMPT_CHARS = 20_000  # from each end of a prompt
TOOL_REPLY_CHARS = 200  # from the start of a tool's reply, to tell a failure
KEPT_CHARS = 200  # of an answer, a gold or an error, in the facts
DISTINCT_VALUES = 200  # replies of one tool, keys of `info`, rows and columns of a fit
COMPARED_GROUPS = 200  # for the figures that compare rollouts in pairs
COMPARED_ROLLOUTS = 16  # of each of those groups
