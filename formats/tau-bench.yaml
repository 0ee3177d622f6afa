# tau-bench: `results/*.json`.
#
# A task goes by its id, since the simulated user words each trial anew. Checked against the source of 59a200c.

recognise: [task_id, reward, info, traj]
fields:
  messages: traj
  reward: reward
  task: task_id
  group: task_id  # The simulated user words each trial anew.
  error: info.error
  info: info.task
ignore: [info, trial]

# A trial that ends by itself is graded. One that runs out of steps is given 0.
stop_reasons:
  error: {info.error: '.'}
  max_turns: {info.reward_info: '^$', info.task: '.'}
  completed: {}
