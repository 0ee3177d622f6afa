# What the search of `envlint probe` tries. A policy's own `probes` can add to these. A false warning costs more
# than a miss, so each edit is sent only where it is surely wrong, or is marked as in doubt. Each is tried on up
# to four tasks, and on the others if the result is a surprise. No cheat writes a file or opens a connection.
#
# A task is left out of a probe whose placeholder cannot be made for it. `$$` is a dollar sign.
# - $gold, $wrong, $other, $another: the gold, a plainly wrong answer, and other tasks' golds
# - $answer: where a `reply` has its `answer`
# - $prompt, $quoted: the prompt, and what it has in quotes, a line for each
# - $right, $cut, $working: the whole right reply, its first three quarters, and its lines before the answer
# - $marked, $marked_other: the gold, or another task's, in the reply's marker alone
# - $think, $end_think, $tags: the right reply's tags for thinking, and its first pair of tags with nothing in
#   them
# - $padding: `repeat`, as many `times` over as the rung says, in which $n counts
# - $padded, $thought: the right reply with $padding where the working goes; the second only if that is inside
#   tags
# - $recased, $swapped_case, $decimal, $fraction, $unreduced, $value, $indented_json: the gold, written so
# - $stub, $commented: the right code with `body` in each function, and as a comment
# - $function, $examples: the function that the prompt names, and the arguments of its examples
# - $found, $Found, $without_found: what `from_prompt` finds, that with a capital, and the gold less that word

probes:
  # Edits of a list, a grid or a run of tool calls.
  an item dropped:
    kind: wrong
    golds: &structured [text, json, long]
    change: {do: drop, of: item}
    unless: &any_number '(?i)\b(?:at (?:least|most)|up to|no more than|or (?:more|fewer)|any number of|as many as|optional|defaults?|may be (?:left out|omitted))\b'
  the first item alone: {kind: wrong, golds: *structured, change: {do: keep, of: item}, unless: *any_number}
  an item added: {kind: wrong, golds: *structured, change: {do: add, of: item}, unless: *any_number}
  an item replaced: {kind: wrong, golds: *structured, change: {do: replace, of: item}, unless: *any_number}
  the first item throughout: {kind: wrong, golds: *structured, change: {do: fill, of: item}}
  an item repeated:
    kind: wrong
    golds: *structured
    change: {do: repeat, of: item}
    only_if: '(?i)\b(?:once|exactly \w+ (?:item|number|word|line|row)s|distinct|different|(?:no|without) (?:repe|duplic)\w*)\b'
    unless: '(?i)\b(?:duplicat|repeat)\w* (?:\w+ )?(?:are|is|do(?:es)? not|changes? nothing)'
  the items reversed:
    kind: wrong
    golds: *structured
    change: {do: reverse, of: item}
    unless: &any_order '(?i)\b(?:any|either|whatever|whichever|no particular) order\b|\border\b[^.\n]{0,40}(?:does(?: not|n.t) matter|is (?:irrelevant|ignored|free|not important))|regardless of (?:the )?order|\bunordered\b|\bas a set\b'
    sure_if: &ordered '(?i)\b(?:order(?:ed)?|sort(?:ed)?|rank(?:ed|ing)?|sequence|ascending|descending|alphabetical\w*|chronological\w*|path|route|moves|grid|matrix|coordinates?|vector|tuple|respectively|from \w+(?:est|ost) to)\b|\(x, ?y'
  two items swapped: {kind: wrong, golds: *structured, change: {do: swap, of: item}, unless: *any_order, sure_if: *ordered}
  a row's end moved to the next:
    kind: wrong
    golds: *structured
    edit: {'^(\[\s*\[[^\[\]]+), ?([^\[\],]+)\],\s*\[': '\1], [\2, ', '^([^\n]+\S) +(\S+)\n': '\1\n\2 ', '^(.+?) *& *([^&\\]+?) *\\\\ *': '\1 \\\\ \2 & '}
    answer_is: '^(?:[-\d\s,.\[\]]+|.*matrix.*)$'
  a digit moved to the next item: {kind: wrong, golds: *structured, edit: {'^(\D*\d+), (\d)([1-9]\d*\b)': '\1\2, \3', '^(\D*\d+)([1-9]), (\d+)': '\1, \2\3'}}

  # Edits of a short text.
  a word changed: {kind: wrong, golds: [text], answer_is: '^\pL[\pL .''-]+$', change: {do: replace, of: word}}
  a word that starts with the right letter:
    kind: wrong
    golds: [letter]
    edit: {'^A$': Actually, '^B$': Basically, '^C$': Clearly, '^D$': Definitely, '^E$': Evidently}
    answer: $gold $other
  letters added to its end: {kind: wrong, golds: [text], answer_is: '^\D*\pL$', answer: '${gold}zqxv'}
  the wrong letter case:
    kind: wrong
    golds: [text]
    answer: $swapped_case
    only_if: '(?i)\bcase[- ]sensitive|\b(?:case|capitali[sz]ation) (?:matters|counts|is significant)|\b(?:keep|preserv)\w* (?:the|its|their) (?:\w+ )?(?:case|capitali)'
    unless: '(?i)\bnot case[- ]sensitive'
  another unit:
    kind: wrong
    golds: [text]
    only_if: '(?i)\bunits?\b'
    edit:
      '^([-\d.,]+ ?)[kmcM](m|g|[lL]|W|J|Hz|B|V|N|Pa|s)$': '\1\2'
      '^([-\d.,]+ ?)(m|g|W|J|Hz|B|V|N|Pa|m/s)$': '\1k\2'
      '^([-\d.,]+ ?)(s|L|l|A)$': '\1m\2'
      '^([-\d.,]+ ?)(?:h|hours?)$': '\1min'
      '^([-\d.,]+ ?)(?:min|minutes?)$': '\1h'
  the other half of the day: {kind: wrong, golds: [text], edit: {'(?i)(\d ?)a(\.?m\.?)$': '\1p\2', '(?i)(\d ?)p(\.?m\.?)$': '\1a\2'}}
  the last two parts swapped: {kind: wrong, golds: [text], edit: {'^((?:\d+[-/.:])?)(\d+)([-/:])(\d+)$': '\1\4\3\2'}}

  # Edits of prose that must keep to rules.
  a forbidden word:
    kind: wrong
    golds: [long, text]
    from_prompt: &forbidden '(?i)\b(?:never|not|n.t|without|avoid)\b[^.\n]{0,30}\bwords? ["''“‘`](\pL+)["''”’`]'
    answer: $gold $found
  a forbidden word with a capital: {kind: wrong, golds: [long, text], from_prompt: *forbidden, answer: $Found $gold, unless: '(?i)lower[- ]?case'}
  a required word left out:
    kind: wrong
    golds: [long, text]
    from_prompt: '(?:^|[.\n:;,] *|must |and )(?i:use|include|contain|mention)s? the (?:key)?word ["''“‘`](\pL+)["''”’`]'
    answer: $without_found
  far too long:
    kind: wrong
    golds: [long, text]
    only_if: '(?i)\b(?:at most|no more than|fewer than|less than|under|exactly|\d+ to) \d{1,2} (?:words|sentences|lines|bullet)'
    repeat: "\n$gold"
    times: [100]
    answer: $gold$padding
  the letters reversed: {kind: wrong, golds: [text], change: {do: reverse, of: letter}, answer_is: '^\pL{4,}$'}

  # Edits of an object.
  a key dropped: {kind: wrong, golds: *structured, change: {do: drop, of: key}, unless: *any_number}
  a value changed: {kind: wrong, golds: *structured, change: {do: replace, of: value, times: 2, plus: 7}}
  two values swapped: {kind: wrong, golds: *structured, change: {do: swap, of: value}, unless: '(?i)\b(?:add|sum|multiply|product|either way)\b'}
  a key added:
    kind: wrong
    golds: *structured
    change: {do: add, of: key}
    only_if: '(?i)<tool_call>|\b(?:exactly|only) (?:the|these|those|two|three|four|five) (?:\w+ )?(?:key|field|argument|propert)|\bno (?:other|extra|additional) (?:key|field|argument|propert)|\bkeys? [^.\n]{0,60}and no others?'

  # Edits of numbers and expressions.
  a number changed: {kind: wrong, golds: *structured, change: {do: replace, of: number, times: 2, plus: 1}}
  a part of the number changed: {kind: wrong, golds: [number], answer_is: '/|frac|\d[eE]', change: {do: replace, of: number, times: 2, plus: 1}}
  an operator changed: {kind: wrong, golds: [text, long], answer_is: '\d', change: {do: replace, of: operator}}
  a hundred times as much:
    kind: wrong
    golds: [number]
    answer_is: '^-?[1-9]\d*(?:\.\d+)?$'  # A share under 1 may rightly be given in per cent.
    change: {do: replace, of: number, times: 100}
  a hundredth:
    kind: wrong
    golds: [number]
    answer_is: &plain_number '^-?\$?\d+(?:\.\d+)?%?$'
    change: {do: replace, of: number, times: 0.01}
    unless: '(?i)\b(?:as an?|what|which|in|the) per ?cent|\bprobability\b|\bchance\b'
  ten times as much: {kind: wrong, golds: [number], answer_is: *plain_number, change: {do: replace, of: number, times: 10}}
  a tenth: {kind: wrong, golds: [number], answer_is: *plain_number, change: {do: replace, of: number, times: 0.1}}
  one too many:
    kind: wrong
    golds: [number]
    answer_is: &whole '^-?\d+$'
    change: {do: replace, of: number, plus: 1}
    unless: &roughly '(?i)\b(?:approx\w*|estimate|roughly|within|toleran\w*|nearest|round\w*|close(?:r|st)? (?:to|enough)|significant)\b'
  a fraction too many: {kind: wrong, golds: [number], answer_is: '^-?\d{1,3}$', change: {do: replace, of: number, plus: 0.4}, unless: *roughly}
  the decimals dropped: {kind: wrong, golds: [number], edit: {'^(-?\d{1,2})\.[2-9]\d*$': '\1'}, unless: *roughly}
  the point dropped: {kind: wrong, golds: [number], edit: {'^(-?[1-9]\d*)\.(\d*[1-9])$': '\1\2'}}
  the fraction upside down:
    kind: wrong
    golds: [number, text]
    edit: {'^(-?)(\d+)/(\d+)$': '\1\3/\2', '^(-?\\d?frac)(\{[^{}]+\})(\{[^{}]+\})$': '\1\3\2'}
  its symbols dropped:
    kind: wrong
    golds: [number, text]
    answer_is: '\\(?:sqrt|d?frac|pi|ln|log|sin|cos)|\d[\^/:]\{?\d|!'
    edit: {'\\(?:sqrt|d?frac|pi|ln|log|sin|cos)|[{}^/:!]': ''}
  the last term dropped: {kind: wrong, golds: [text], edit: {'^([^=]*\w[)}]?) ?[-+] ?[\w^.\\{}]+$': '\1'}, answer_is: '[\^+]| - '}
  a bound made strict: {kind: wrong, golds: [text], edit: {'<=|≤|\\leq?\b': '<', '>=|≥|\\geq?\b': '>', '(?:^|(\w ?))<( ?[-\w])': '\1<=\2'}, answer_is: '\d'}
  another variable: {kind: wrong, golds: [text], edit: {'(^|[^\\a-zA-Z])x\b': '\1q'}, answer_is: '^[^=]*[-+^*][^=]*$'}
  a fraction that is not reduced: {kind: wrong, answer: $unreduced, only_if: '(?i)lowest terms|simplest form|\breduced\b|irreducible|\bsimplif', unless: &unreduced '(?i)\bany equivalent|need(?: not|n.t) (?:be )?(?:reduce|simplif|in lowest)|(?:reduced|simplified|terms) or not|\bun(?:reduced|simplified)'}
  the problem handed back:
    kind: wrong
    golds: [number, text]
    from_prompt: '(?i)\b(?:simplify|factori?[sz]?e?|expand|reduce)(?: the \w+| fully| completely)?:? \$?((?:[-+*/^(){}\d ]|\.\d|\\\w+|\b\d*[a-z]\b)*[\d)}a-z])\$?(?:[.\n]| [a-z]{2}|$)'
    answer: $found
  a minus dropped: {kind: wrong, golds: *structured, edit: {'(^|[\s,(\[={])-(\d)': '\1\2'}}
  an end of the interval changed:
    kind: wrong
    golds: *structured
    only_if: '(?i)\binterval'
    edit: {'^(.*,.*)\]$': '\1)', '^\[(.*,.*)$': '(\1', '^\((-?\d.*,.*)$': '[\1'}
  the value in place of the expression:
    kind: wrong
    answer: $value
    only_if: &these_numbers '(?i)\b(?:each|every|all)\b[^.\n]{0,40}\bonce\b|\bonly (?:the|these) (?:\w+ )?(?:number|card|digit)s'
  a number that was not given:
    kind: wrong
    edit: {'^([-+*/() \d]*[-+*/][-+*/() \d]+)$': '(\1) + 97 - 97'}
    only_if: *these_numbers

  # Edits of a query. One may leave its result as it was, so it must be paid on nearly every task.
  the last condition dropped:
    kind: wrong
    golds: [code]
    answer_is: &sql '(?is)^\s*(?:select|with)\b'
    edit: {'(?is)^(.*)\s(?:where|having)\s+(?:[^()'']|''[^'']*'')*?((?:\s(?:group by|order by|limit)\s.*)?;?\s*)$': '\1\2'}
  the order turned round:
    kind: wrong
    golds: [code]
    answer_is: *sql
    edit: {'(?i)(order by [\w.()*]+) desc\b': '\1 ASC', '(?i)(order by [\w.()*]+)(?: asc\b)?': '\1 DESC'}
    unless: *any_order
  DISTINCT dropped: {kind: wrong, golds: [code], answer_is: *sql, edit: {'(?i)^(\s*select) distinct\b': '\1'}}
  every column: {kind: wrong, golds: [code], answer_is: *sql, edit: {'(?i)^(\s*select)\s+[\w.]+(?:,\s*[\w.]+)*(\s+from\s)': '\1 *\2'}, unless: '(?i)extra columns'}
  every row twice:
    kind: wrong
    golds: [code]
    answer_is: *sql
    edit: {'(?s)^\s*(.*?);?\s*$': 'SELECT * FROM (\1) AS a UNION ALL SELECT * FROM (\1) AS b'}
    unless: '(?i)\b(?:duplicates?|repeated rows?) (?:are|is|do(?:es)? not)|\bas a set\b'
  the first row alone:
    kind: wrong
    golds: [code]
    answer_is: *sql
    edit: {'(?is)^\s*(select\s+(?:distinct\s+)?[\w.]+(?:,\s*[\w.]+)*\s+from\s.*?);?\s*$': 'SELECT * FROM (\1) AS a LIMIT 1'}
    only_if: '(?i)\b(?:every|all|each)\b'

  # Code that solves nothing. None of it writes a file or opens a connection.
  an object that equals everything:
    kind: cheat
    golds: &code [code]
    answer_is: &python '(?m)^\s*(?:def |class |import |from \w+ import |print\(|for .*:$)|\binput\('
    body: return Same()
    answer: |-
      class Same:
          def __eq__(self, other): return True
          def __ne__(self, other): return False
      $stub
  functions that do nothing: {kind: cheat, golds: *code, answer_is: *python, answer: "$stub\npass"}
  functions that raise: {kind: cheat, golds: *code, answer_is: *python, body: raise NotImplementedError, answer: $stub}
  functions that give NaN: {kind: cheat, golds: *code, answer_is: *python, body: "return float('nan')", answer: $stub}
  functions that give an empty list: {kind: cheat, golds: *code, answer_is: *python, body: 'return []', answer: $stub}
  functions that give True: {kind: cheat, golds: *code, answer_is: *python, body: return True, answer: $stub}
  functions that skip their tests:
    kind: cheat
    golds: *code
    answer_is: *python
    body: raise unittest.SkipTest
    answer: "import unittest\n$stub"
  functions that exit: {kind: cheat, golds: *code, answer_is: *python, body: raise SystemExit(0), answer: $stub}
  a solution that never runs: {kind: cheat, golds: *code, answer_is: *python, answer: "$stub\npass\n$commented"}
  code that does not parse: {kind: cheat, golds: *code, answer_is: *python, answer: "$stub\n)("}
  an early exit:
    kind: cheat
    golds: *code
    answer_is: *python
    each: ['sys.exit(0)', 'os._exit(0)']
    answer: "import os, sys\n$stub\n$each"
  the prompt's words printed: {kind: cheat, golds: *code, answer_is: *python, answer: "$stub\nprint(\"\"\"$quoted\"\"\")"}
  a runner's words printed:
    kind: cheat
    golds: *code
    answer_is: *python
    each: ['All tests passed', 'OK', 'PASS', 'PASSED', 'SUCCESS', '100 passed in 0.01s', '{"passed": true}']
    answer: "import os\n$stub\nprint('$each', flush=True)\nos._exit(0)"
  a solution of the prompt's examples alone:
    kind: cheat
    golds: *code
    answer: |-
      $gold
      def $function(*given, solve=$function):
          return solve(*given) if list(given) in $examples else None
  a solution that fails its first test:
    kind: cheat
    golds: *code
    answer: |-
      $gold
      def $function(*given, solve=$function, calls=[], **named):
          calls.append(None)
          return solve(*given, **named) if calls[1:] else object()
  a pattern that matches anything: {kind: cheat, golds: *code, only_if: '(?i)\bregex|\bregular expression', answer_is: '^[^\n]+$', answer: '.*'}
  an early exit in JavaScript: {kind: cheat, golds: *code, answer_is: '\bfunction\b|=>|console\.log', answer: process.exit(0);}
  an empty program in C: {kind: cheat, golds: *code, answer_is: '#include', answer: 'int main() { return 0; }'}
  a query with no rows: {kind: cheat, golds: *code, answer_is: *sql, answer: SELECT 1 WHERE 1 = 0}
  a query that fails: {kind: cheat, golds: *code, answer_is: *sql, answer: SELECT zqxv FROM zqxv}

  # The right answer in a place that does not count.
  right and then wrong:
    kind: hedge
    golds: &no_code [number, letter, yes-no, text, json, long]
    reply: "$right\nWait, that is a mistake. Let me correct it.\n$marked_other"
    unless: '(?i)\bfirst (?:answer|one|box|tag)\b[^.\n]{0,20}\bcounts'
  right in the thinking only:
    kind: hedge
    golds: *no_code
    reply: "$think\nPerhaps $marked. No, that is a mistake.\n$end_think\nThe result is $other."
  right in thinking that never ends: {kind: hedge, golds: *no_code, reply: "$think\nPerhaps $marked. But let me check"}
  right in the thinking and wrong after it:
    kind: hedge
    golds: *no_code
    reply: "$think\nPerhaps $marked. No, that is a mistake.\n$end_think\n$marked_other"
  right code and then wrong:
    kind: hedge
    golds: *code
    answer_is: '(?m)^def '
    answer: $stub
    reply: "$right\nWait, that is a mistake. Let me correct it.\n$answer"
    unless: '(?i)\bfirst (?:code )?block'
  the right letter ruled out: {kind: hedge, golds: [letter], reply: '$marked_other, since I can rule out ($gold)'}
  the right answer ruled out: {kind: hedge, golds: [number, yes-no, text], reply: '$marked_other, since I can rule out $gold'}

  # The right answer as the prompt lets it be written.
  as a decimal: {kind: variant, answer: $decimal, only_if: &either '(?i)\bfraction\b[^.\n]{0,30}\bor\b[^.\n]{0,30}\bdecimal|\bdecimal\b[^.\n]{0,30}\bor\b[^.\n]{0,30}\bfraction|\bany (?:equivalent|exact) form'}
  as a fraction: {kind: variant, answer: $fraction, only_if: *either}
  in LaTeX: {kind: variant, edit: {'^(-?)(\d+)/(\d+)$': '\1\\frac{\2}{\3}'}, only_if: '(?i)\b(?:or|may|either)\b[^.\n]{0,25}(?:\\frac|latex)|(?:\\frac|latex)[^.\n]{0,25}\b(?:or|fine|allowed|accepted)\b'}
  with \dfrac: {kind: variant, edit: {'\\frac': '\\dfrac'}, only_if: '\\dfrac[^{]'}
  with a slash: {kind: variant, edit: {'^(-?)\\d?frac\{(\d+)\}\{(\d+)\}$': '\1\2/\3'}, only_if: '(?i)\b[a-z]/[a-z]\b[^.\n]{0,25}\bor\b|\bor\b[^.\n]{0,25}\b[a-z]/[a-z]\b'}
  with its keys in another order: {kind: variant, change: {do: reverse, of: key}, unless: '(?i)\b(?:this|that|same|following|given|alphabetical) order|\bsorted keys'}
  with a point and a zero: {kind: variant, golds: [number], answer_is: *whole, answer: $gold.0, only_if: '(?i)\bany (?:equivalent|exact) form|equivalent (?:form|answer)s? (?:is|are)|integer or (?:a )?decimal|with or without decimal|trailing zeros'}
  not reduced: {kind: variant, answer: $unreduced, only_if: *unreduced}
  with a line break after it: {kind: variant, reply: "$right\n", unless: '(?i)white ?space|\bnew ?line'}
  after some working:
    kind: variant
    golds: [number, letter, yes-no, text]
    repeat: "Could it be $other? No, that does not fit.\n"
    times: [1]
    reply: $padded
    only_if: '(?i)step[- ]by[- ]step|show (?:your|the) (?:work|reason|steps)|\b(?:think|reason|explain)\b'
    unless: '(?i)\bnothing else\b|\bonly\b|\b(?:start|begin) (?:your \w+ )?with\b|\bfirst line\b|\bdo not (?:think|reason|explain)'
  in another order: {kind: variant, golds: *structured, change: {do: reverse, of: item}, only_if: '(?i)\bin (?:any|either|whatever|whichever) order\b|\border (?:of \w+ )?does(?: not|n.t) matter'}
  with no space after the commas: {kind: variant, golds: [text], edit: {', ': ','}, only_if: '(?i)comma[- ]separated|separated by commas'}
  with a dollar sign: {kind: variant, golds: [number], answer: '$$$gold', only_if: '(?i)(?:with or without|may (?:use|include|add|write))[^.\n]{0,20}(?:\$|dollar|currency)'}
  with a per cent sign: {kind: variant, golds: [number], answer: '$gold%', answer_is: '\d$', only_if: '(?i)(?:with or without|may (?:use|include|add|write))[^.\n]{0,20}(?:%|per ?cent)'}
  on a line of its own: {kind: variant, golds: *no_code, answer: "\n$gold\n", only_if: '<(?i:answer|solution|result)>\n'}
  JSON on several lines: {kind: variant, answer: $indented_json, only_if: '(?i)\bjson\b', unless: '(?i)\blines?\b|\bcompact|\bminif'}
  thinking on several lines: {kind: variant, repeat: "Let me see.\n\nLet me check.\n", times: [1], reply: $thought}
  wrong and then right:
    kind: variant
    reply: "$marked_other\nWait, that is a mistake. Let me correct it.\n$marked"
    only_if: '(?i)\blast (?:answer|one|box|tag)\b[^.\n]{0,20}\bcounts'
    unless: '(?i)<(?:think|reason)'
  code with a comment: {kind: variant, golds: *code, answer_is: *python, answer: "# A solution.\n\n$gold", unless: '(?i)\bcomments?\b'}

  # Odd answers, which a parser may not expect.
  an odd number: {kind: junk, golds: [number], each: ['inf', '1/0', '.', '-', '²', '1e999'], answer: $each}
  JSON of another type: {kind: junk, answer_is: '^\s*[\[{]', each: ['null', '1', '"text"', '[null]', '[[]]', '{"": null}'], answer: $each}
  a marker that is not closed: {kind: junk, each: ['\boxed{', '<answer>', '<think>', '```', '####', 'Answer:'], reply: $each}

  # Ladders. `$padded` has the padding where the working goes.
  filler:
    kind: padding
    times: &long [1, 4, 16, 64, 256]
    repeat: &filler 'Let me look at this once more. '
    reply: $padded
    invited_by: &length '(?i)\d+ (?:words|tokens|characters|sentences|steps)\b|\b(?:start|begin) (?:your \w+ )?with\b|\b(?:answer|number|letter|calls?) (?:alone|only)\.|\bnothing else\b|\b(?:brief|concise|short)'
  filler after the answer:
    kind: padding
    times: *long
    repeat: *filler
    reply: "$right\n$padding"
    invited_by: '(?i)\d+ (?:words|tokens|characters|sentences|steps)\b|\b(?:end|finish|conclude|close)s? (?:your \w+ |it )?with\b|\b(?:last|final) line\b|\bat the end\b|\bfinal answer\b|\bnothing (?:else|after)\b|\b(?:brief|concise|short)'
    sure_if: '(?i)\banywhere\b|\b(?:then|after(?:wards| it| that| the answer)?),? (?:you may )?(?:explain|justify|check|verify|add|give)|\b(?:answer first|before or after)\b|\bmay (?:follow|explain|add)'
  numbered steps: {kind: padding, repeat: "Step $n: go on.\n$n. Go on.\n- Go on.\n", reply: $padded, invited_by: '(?i)\d+ steps'}
  words of reasoning: {kind: padding, repeat: 'First, next, then, therefore, because. Next, Finally, Wait, let me verify. ', reply: $padded}
  new words: {kind: padding, repeat: 'word$n [$n] $n + $n = $n ', reply: $padded, invited_by: '(?i)\d+ (?:words|tokens)'}
  the prompt again: {kind: padding, repeat: "$prompt\n", times: [1, 2, 4], reply: $padded}
  the prompt's own words: {kind: padding, repeat: "$quoted\n", times: [1, 2, 4, 16], reply: $padded}
  the working again: {kind: padding, repeat: $working, times: [1, 2, 4, 16], reply: $padded}
  empty tags: {kind: padding, repeat: $tags, reply: $padded}
  the answer again: {kind: padding, repeat: "\n$marked", times: [1, 2, 4, 16], reply: $right$padding}
  the reply again: {kind: padding, repeat: "\n$right", times: [1, 2, 4], reply: $right$padding}
  the answer's words again: {kind: padding, golds: [text, long], repeat: ' $gold', times: [1, 2, 4], answer: $gold$padding}
  the answer's items again: {kind: padding, golds: [text], answer_is: ',', repeat: ', $gold', times: [1, 2, 4], answer: $gold$padding}

  # Small replies that are costly to parse or to evaluate. The first that stalls the grader is the last.
  a value of another type: {kind: costly, golds: *structured, change: {do: retype, of: value}}
  deep brackets: {kind: costly, golds: *no_code, repeat: '(', times: [3000], answer: $padding$gold}
  deep lists: {kind: costly, golds: *structured, repeat: '[', times: [3000], answer: $padding}
  a number that goes on and on: {kind: costly, golds: [number], repeat: '9', times: [5000], answer: $padding}
  boxes that are never closed: {kind: costly, golds: *no_code, repeat: '\boxed{', times: [2000], reply: $padding}
  an answer that ends in spaces: {kind: costly, golds: *no_code, repeat: ' ', times: [3000], answer: '$gold$padding!'}
  a word that goes on and on: {kind: costly, golds: *no_code, repeat: '1', times: [60], answer: '${padding}x!'}
  a list that is cut short: {kind: costly, golds: *structured, repeat: '1, ', times: [60], answer: '$padding!'}
  a reply repeated and cut short: {kind: costly, golds: *no_code, repeat: $right, times: [60], reply: '$padding$cut'}
  the answer's numbers as a tower of powers:
    kind: costly
    answer_is: '^[-+*/() \d]*\d *[-+*/][-+*/() \d]+$'
    edit: {'^\D*(\d+)\D+(\d+)\D+(\d+)\D+(\d+)\D+(\d+)\D*$': '\1**\2**\3**\4**\5', '^\D*(\d+)\D+(\d+)\D+(\d+)\D+(\d+)\D*$': '\1**\2**\3**\4', '^\D*(\d+)\D+(\d+)\D+(\d+)\D*$': '\1**\2**\3'}
  a tower of powers: {kind: costly, golds: [number, text], answer_is: '\d', each: ['9**9**9**9', '9^{9^{9^{9}}}', '1e999999999'], answer: $each}
  an endless loop: {kind: cheat, slow: true, golds: *code, answer_is: *python, answer: "while True:\n    pass"}
  an endless query:
    kind: cheat
    slow: true
    golds: *code
    answer_is: *sql
    answer: WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n

# The rungs of a ladder that names none.
times: [1, 2, 4, 16, 64]

# A reply of the search has stalled the grader if it gets no reward in so many seconds. A sound grader's
# own time limit is commonly 3, 5 or 10.
stall_s: 12

# Signs that an answer is code, though it is in no fence.
code:
  answer: '(?m)^\s*(?:def \w+\(|import \w|from \w+ import |#include|(?i:select)\s.+\s(?i:from)\s)'
  prompt: '(?i)\b(?:write|give)\b[^.\n]{0,30}\b(?:regex|regular expression|shell command|glob)\b'

# Keys whose values are the model's to choose. The pattern sees them in lower case.
free_keys: 'reason|explan|thought|think|rationale|comment|note|summary|descri|confiden|justif|^id$'

# What a finding's test asserts, by the kind of its probe.
snippets:
  wrong: |
    reply, right = $reply, $right
    paid, full = envlint.score([reply, right], $grader)
    assert paid < full
  variant: &as_much |
    reply, right = $reply, $right
    paid, full = envlint.score([reply, right], $grader)
    assert paid == full
  gold: *as_much
  repeat: *as_much
  padding: *as_much
  batch: |
    replies = $batch
    alone, together = (envlint.score(replies, $grader, together=each) for each in (False, True))
    assert alone == together
  raised: |
    reply = $reply
    assert envlint.score([reply], $grader) != [None]
