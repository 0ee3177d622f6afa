# When a finding about single rollouts began, in a training run.

# It has an onset if its rollouts were rare before some step: this share of how common they became, or less.
rare_frac: 0.34
min_z: 3
# An earlier wave of what is already known to spread needs less proof, to be its first sign.
sign_z: 2

# For a rule with `outgrown`, it is a note if they were there from the start and have become as rare since.
outgrown: The model has grown out of it, from {before:.0%} of the rollouts before step {onset} to {after:.0%} now.

# Until a run has this many steps, it is at most a warning.
early_steps: 20
early: It is early in the run, and the model may yet grow out of it.

# A locked rule is also run on the rollouts without their steps. Where that gives a graver finding, it stands.
locked: The rule is locked, so steps excuse nothing.

# The tasks changed with a trend if this share of them is of other kinds than before, by so many standard errors.
new_tasks:
  shift_frac: 0.3
  min_z: 3.5
  # A number in the metadata that is named so tells of harder tasks only if it rose.
  difficulty_names: 'difficult|hardness|complexity|(?:^|[^a-z])(?:level|stage|tier|depth)'
  # These change in any run, whatever its tasks.
  bookkeeping_names: >-
    step|epoch|iter|batch|shard|rank|worker|host|seed|time|date|version|checkpoint|ckpt|policy|model|temperature|learning_rate|reward|score|correct|success|solved|status|error|(?:^|[^a-z])(?:id|idx|index|uid|uuid|lr|kl|run|round|pass|passed)$
