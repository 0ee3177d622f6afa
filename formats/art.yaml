# OpenPipe ART: .art/PROJECT/models/MODEL/trajectories/SPLIT/STEP.parquet.
recognise: [reward, metrics, messages, metadata, tools, logs]
fields:
  messages: messages
  reward: reward
  group: group_index
  metrics: metrics
  info: metadata
ignore: ['tools|logs|group_.*|.*_json|format_version']

# A group in which every rollout raised is one row of nulls.
skip_rows:
  reward: '^$'
