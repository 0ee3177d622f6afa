summary: Every function and operator of an expression
let:
  rewarded: rollouts[?reward == 1]
  early: rollouts[?sample < 5]
  both: early[?reward == 1]
cases:
  - if: >-
      contains('abc', 'b') and matches('abc', '^a.c$') and recorded('latency_s')
      and 'a' in 'abc' and 'z' not in 'abc' and not (1 > 2 or 1 >= 2) and 1 < 2 <= 2 != 3
    severity: note
    message: >-
      {len(early)} {abs(-2):.0f} {min(1, 2)} {max(1, 2)} {tasks(early)} {(1 + 2 * 4 - 3) / 4:.1f};
      {share(early):.0%} {share(both, early):.0%};
      {share_at_least(rewarded):.3f} {share_at_least(both, early, 0.5):.3f};
      {count(1, 'reply', 'replies')}, {count(early, 'reply', 'replies')}, {count(2, 'task')};
      {seconds(1.5)}; {clip('abcdefghij', 20)}; {'yes' if early else 'no'}; {12345:,.0f}
      {{ \boxed{}.
tests:
  - {expect: note, says: "40 2 1 2 5 1.5; 25% 50%; 0.327 0.500;"}
  - {expect: note, says: '1 reply, 40 replies, 2 tasks; 1.5 s; abcdefghij; yes; 12,345 { \boxed{}.'}
