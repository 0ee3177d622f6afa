# What conftest is timed on: five thresholds over a cache, against all of envlint's rules.
package main

import rego.v1

all_rollouts := [rollout | rollout := input.samples[_].rollouts[_]]

share(selected) := count(selected) / count(all_rollouts)

warn contains "rollouts are slow" if input.timing.mean_s > 20

warn contains "the tail is heavy" if input.timing.p90_s >= 4 * input.timing.p50_s

deny contains "most rollouts fail" if share([1 | all_rollouts[_].error != null]) > 0.5

warn contains "rollouts are cut off" if share([1 | all_rollouts[_].truncated == true]) > 0.02

deny contains "the reward is saturated" if {
	rewards := [reward | reward := all_rollouts[_].reward; is_number(reward)]
	abs((sum(rewards) / count(rewards)) - 0.5) > 0.45
}
