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
COMPARED_NAMES = 20  # tools, markers or sub-rewards, in those figures
COMPARED_PROMPTS = 8  # tasks of one id that a further prompt is compared with
SEPARATED_ROLLOUTS = 60  # of each side, to tell what sets them apart
FITTED_METRICS = 40
ENVIRONMENT_TURNS = 3  # of a rollout, which may state a format
REPLAYED_TASKS = 40  # whose rollouts are read again, to compare the replies to the same calls
REPLAYED_CALLS = 6  # from the start of each of those
