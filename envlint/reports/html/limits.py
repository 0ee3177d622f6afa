"""What bounds the size of a page, whatever the runs hold."""

LISTED_RUNS = 1000
FULL_RUNS = 20  # with plots and rollouts; the others have their findings
BRIEF_FINDINGS = 3000  # shared between those others

RUN_TRANSCRIPTS = 240
PAGE_TRANSCRIPTS = 1200
# Which runs are the worst is known only at the end, so every run's are held in memory until then.
GATHERED_TRANSCRIPTS = 12_000
FEWEST_TRANSCRIPTS = 12  # of a run, however many share the page
PAGE_CHARS = 1_500_000  # of transcripts, with their markup

TRANSCRIPT_CHARS = 40_000
MESSAGES = 80  # of one transcript
ARGUMENTS = 24  # of one tool call, to be set out one by one
METRICS = 200  # of one rollout
SORTABLE_PARTS = 8  # of the reward
GOLD_CHARS = 80  # A longer one is set out like a message.
PROMPT_CHARS, PROMPT_LINES = 800, 10  # A longer one is folded.
LABEL_CHARS = 300  # of a name, a role or a stop reason

GRID_TASKS, GRID_ROLLOUTS = 40, 16
PROBE_ROWS = 80
CURVES, CURVE_POINTS = 24, 200
