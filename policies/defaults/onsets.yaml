# When a finding about single rollouts began, in a training run.

# It has an onset if its rollouts were rare before some step: this share of how common they became, or less.
rare_frac: 0.34
min_z: 3

# For a rule with `outgrown`, it is a note if they were there from the start and have become as rare since.
outgrown: The model has grown out of it, from {before:.0%} of the rollouts before step {onset} to {after:.0%} now.

# Until a run has this many steps, it is at most a warning.
early_steps: 20
early: It is early in the run, and the model may yet grow out of it.
