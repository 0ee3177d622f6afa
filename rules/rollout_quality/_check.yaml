summary: With a real model in the loop, is the set-up itself causing failures?
let:
  found: outcomes[?contains(['error', 'warning', 'note', 'waived'], outcome)].rule
  review: outcomes[?rule == 'rollout_quality/system-prompt' && judge] | [0]
  stated: samples[?states_format]
  grave: outcomes[?contains(['error', 'warning'], outcome)]
  main: grave[?!explained_by] | [0] || grave[0]
  waived: outcomes[?contains(['error', 'warning'], waived)] | [0]
  # What it takes for the reward to count as verified.
  readings: >-
    outcomes[?contains(['rollout_quality/judged-wrong-paid', 'rollout_quality/judged-right-unpaid'], rule)
    && outcome != 'skipped']
  read: readings[?judge && contains(['pass', 'note'], outcome)]
  doubted: readings[?judge && (cited > `2` || contains(['warning', 'error', 'waived'], outcome))] | [0]
  disputes: sum(readings[?judge].cited)
  # A program that can only give a verdict on the whole run is taken at that.
  uncounted: readings[?outcome == 'not_checked' && !verdict_only]
  approved: >-
    !doubted && !uncounted && (length(read) == length(readings) && read
    || outcomes[?rule == 'rollout_quality/output-sense' && outcome == 'pass']) || outcomes[:0]
  judge_notes: outcomes[?judge && outcome == 'note']
  approver: approved[0].judge
  approved_rollouts: sum(approved[].judged)
  gold_rules: >-
    outcomes[?contains(['rollout_quality/correct-unpaid', 'rollout_quality/wrong-paid'], rule)
    && outcome == 'skipped']
  compared: scored[?correct != null || states_gold]
  unread: paid_rollouts[?correct == null && !states_gold]
  rejected: unpaid_rollouts[?correct == false]
  verified: length(approved) > `0` || (grader.sound || `0`) > `0`
  disputed: paid_rollouts[?correct == false && !states_gold]
without_run: no model endpoint provided
not_applicable:
  - {if: run.dummy and run.probes, message: made-up replies — no real model outputs}
  - {if: run.dummy, message: dummy rollouts — no real model outputs}
  # It is asked again once the rules have run, so a fault that needs no reward is still found.
  - {if: outcomes and not approved and not scored, message: no rollout has a reward that counts}
unverified:
  - if: doubted and doubted.cited
    message: the judge {doubted.judge} disputes it in {count(disputes, 'rollout')}
  - if: not verified and run.gold_is != 'answer'
    message: the gold is declared to be only an {run.gold_is}
  - {if: not verified and not scored, message: no rollout has a reward that counts}
  - if: not verified and not recorded('correct')
    message: there is no gold answer to compare the rewards with
  - if: not verified and gold_rules
    message: the rules that compare it with the gold are turned off
  - if: not verified and not compared
    message: no answer can be compared with the gold
  - if: not verified and len(compared) < len(scored_replies) / 2
    message: only {len(compared)} of {count(scored, 'scored rollout')} gave an answer that can be compared with the gold
  - if: not verified and len(unread) > len(paid_rollouts) / 2
    message: "{len(unread)} of {count(paid_rollouts, 'paid rollout')} gave no answer that can be compared with the gold"
  - if: not verified and not paid_right
    message: no right answer was seen to be paid
  - if: not verified and not rejected
    message: no wrong answer was seen to go unpaid
  - if: not approved and len(disputed) > len(paid_right) / 10
    message: "{count(disputed, 'paid answer differs', 'paid answers differ')} from the gold"
justification:
  - - if: review.outcome == 'pass'
      message: "System prompt: sound, says the judge {review.judge}."
    - if: review
      message: "System prompt: faulted by the judge {review.judge} ({clip(review.reason, 160)})."
    - if: "'rollout_quality/conflicting-format' in found"
      message: "System prompt: answer format conflicting with the user prompt's."
    - if: "'rollout_quality/unstated-format' in found"
      message: "System prompt: answer format missing."
    - if: asked_formats
      message: "System prompt: answer format stated ({asked_formats})."
    - if: share(stated) >= 0.5
      message: "System prompt: answer format stated in words."
    - message: "System prompt: no answer format recognised."
  - - {if: main, message: "Main failure: {main.summary}."}
    - {if: waived, message: "{'Accepted' if waived.accepted else 'Waived'} failure: {waived.summary}."}
    - {if: judge_notes, message: "The judge has {count(judge_notes, 'note')}."}
    - {if: not unverified, message: No failure mode found.}
  - - {if: unverified, message: "The reward was not verified: {unverified}."}
    - {if: approved, message: "The judge {approver} checked the reward, on {count(approved_rollouts, 'rollout')}."}
  - - {if: run.dropped, message: "Left out: {count(run.dropped, 'rollout')} that the producer dropped."}
  - - {if: recorded('truncated'), message: "truncated_frac {stats.truncated_frac:.3g}."}
    - {message: truncated_frac not recorded.}
