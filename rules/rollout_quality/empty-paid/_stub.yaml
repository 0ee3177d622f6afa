summary: Code that does nothing is paid
params:
  stub_pattern:
    default: '\A\s*(?:(?:import|from|class|def|async def|@|#|"{3})[^\n]*\s+)*(?:raise\b[^\n]*|pass|\.\.\.)\s*\z'
    description: Code that does nothing
let:
  stubs: paid_rollouts[?contains(markers, 'code fence') && matches(code, stub_pattern)]
cases:
  - if: tasks(stubs) >= warn_tasks
    severity: warning
    means: Code that only raises or passes (`stub_pattern`) is paid in at least `warn_tasks` tasks.
    message: "{count(stubs, 'rollout')} whose code only raises or passes, in {count(tasks(stubs), 'task')}, were paid."
    evidence: stubs
    fix: Count a test that raises, is skipped or never runs as failed.
