# Every value that measuring a run depends on. A policy changes one under its `measure` key.
# Each entry is also that key's JSON Schema. A policy's patterns are added to those here, and
# all patterns are tried on text in lower case.
#
# tests/facts/test_measure_defaults.py needs an example of what each value and pattern prevents.

# What a run means

success:
  description: Which rollouts succeeded. Unset, it is inferred from the rewards and sub-rewards.
  type: [object, "null"]
  default: null
  properties:
    metric: {description: A sub-reward. Without it the total reward is used., type: string, pattern: '\S'}
    at_least: {description: The lowest value that is a success., type: number}
  required: [at_least]
  additionalProperties: false
  x-hint: "write {at_least: 1} or {metric: NAME, at_least: 1}"
answer:
  description: An RE2 pattern whose one group is the final answer; its last match counts. It minds letter case, and `.` spans lines. Unset, the usual markers are read.
  type: [string, "null"]
  default: null
gold:
  description: Where the gold is, such as `info.expected`, or `gold.key` inside a gold that is JSON.
  type: string
  default: gold
gold_is:
  description: "`answer`; `example`, if other answers may be right too; or `input`, if it is no answer at all."
  enum: [answer, example, input]
  default: answer
tolerance:
  description: A number is right within this share of the gold. Unset, `rounding` applies.
  type: [number, "null"]
  minimum: 0
  default: null
case_sensitive:
  description: An answer in another letter case is wrong. This is also assumed where the prompt holds the gold in another case, unless the gold is all lower case and the prompt has none of `case_mentions`.
  type: boolean
  default: false
judged:
  description: A model gives the rewards, so a disagreement with the gold stops at a warning.
  type: boolean
  default: false

# Inferring success

clear_split:
  description: A reward level or a sub-reward stands for correctness if right answers reach it this much more often than wrong ones.
  type: number
  minimum: 0
  maximum: 1
  default: 0.5
clear_clusters:
  description: Rewards fall into two clusters if the split between them explains this share of their variance.
  type: number
  minimum: 0
  maximum: 1
  default: 0.85
outlier_frac:
  description: This share of the rewards at each end, and at least one, cannot decide where success begins.
  type: number
  minimum: 0
  maximum: 0.25
  default: 0.01
pass_level:
  description: The reward that counts as success where the run holds nothing to compare it with.
  type: number
  default: 0.5
near_top:
  description: A success is among the best paid if it falls short of the usual one by at most this share of what success is worth.
  type: number
  minimum: 0
  default: 0.05
fit_error:
  description: Weights are recovered only if they give the reward to within this share of its standard deviation.
  type: number
  minimum: 0
  default: 0.01
fit_spare_rows:
  description: And only from at least this many more rollouts than weights, or an exact fit proves nothing.
  type: integer
  minimum: 0
  default: 3
correctness_names:
  description: Names of a sub-reward for being right, used where no gold can tell.
  type: array
  default: ['(?:^|[^n])correct', accura, 'exact(?:$|_?match|_answer)', solved, success, '(?:^|_)w(?:on|ins?)(?:_|$)', 'tests?_pass', 'pass_(?:rate|frac)', '_match']
format_names:
  description: Names of a sub-reward for the form of a reply.
  type: array
  default: [format, xml, 'valid.?json|json.?valid']
counter_names:
  description: Names of a metric that only counts something.
  type: array
  default: ['(?:^|_)(?:num|n|total)_', '_(?:calls|count|tokens|turns|errors|seconds|ms|size)$']
judge_counters:
  description: Names of a metric that counts a judge's calls or tokens.
  type: array
  default: ['(?:judge|grader).{0,40}(?:calls|tokens|requests)']
slow_grader_s:
  description: Scoring times tell something only where a paid rollout's usually reaches this.
  type: number
  minimum: 0
  default: 0.05
odd_scoring_ratio:
  description: A scoring time is odd if it is this many times shorter or longer than a paid rollout's.
  type: number
  minimum: 1
  default: 4

# Reading answers and golds

short_answer_chars:
  description: A one-line reply up to this long is an answer, with no marker.
  type: integer
  minimum: 0
  default: 100
unmarked_words:
  description: A reply with no marker that differs from the gold is wrong up to this many words. A longer one may be a way of saying it.
  type: integer
  minimum: 0
  default: 2
rival_box_chars:
  description: Two different boxes on a line are alternatives or parts if they start within this distance.
  type: integer
  minimum: 0
  default: 60
short_gold_chars:
  description: A longer gold matches only a copy of itself.
  type: integer
  minimum: 0
  default: 80
shortest_name_chars:
  description: A shorter text gold is not looked for in a sentence.
  type: integer
  minimum: 0
  default: 4
padded_digits:
  description: Up to this many digits, a gold's leading zeros are padding. A longer one is a code.
  type: integer
  minimum: 0
  default: 3
rounding:
  description: A fractional answer within this share of the gold is neither right nor wrong.
  type: number
  minimum: 0
  default: 0.02
bare_extra_chars:
  description: A reply is a bare answer if it is at most this much longer than the answer.
  type: integer
  minimum: 0
  default: 4
bare_words:
  description: The most words of a bare answer.
  type: integer
  minimum: 0
  default: 3
answer_tags:
  description: Names of a tag that holds the answer.
  type: array
  default: ['^(?:final[_ -]?)?answer$', '^solution$', '^result$', '^guess$']
thinking_tags:
  description: Names of a tag that holds the working.
  type: array
  default: ['^(?:think|thought)', '^reason', '^scratch']
answer_leads:
  description: Words that the answer follows. Unless they end in a colon, it must be on the last line.
  type: array
  default:
    - 'answer[*_]{0,2}\s?:[*_ ]{0,3}the (?:final )?answer is\b'
    - 'answer[*_]{0,2}\s?:'
    - 'answer[*_]{0,2} is\b'
hedge_patterns:
  description: After "the answer is", words that take the answer back.
  type: array
  default: ['\b(?:or|but|wait|however|actually|unless|if|maybe|perhaps|probably|either)\b', '\?']
denial_patterns:
  description: Before the gold in a sentence, words that keep it from being the answer.
  type: array
  default: ['\b(?:not|no|never|than|least|most|or|unlike|except)\b', "n't"]
denial_chars:
  description: How far before the gold those words count.
  type: integer
  minimum: 0
  default: 40
option_words:
  description: Words that may come before an option's letter.
  type: array
  default: ['^(?:option|choice) ']
option_joiners:
  description: Between two letters, what makes an answer name several options.
  type: array
  default: ['\b(?:and|or)\b', '[,&/]']
yes_words:
  description: A gold or an answer that means yes.
  type: array
  default: ['^yes$', '^true$']
no_words:
  description: A gold or an answer that means no.
  type: array
  default: ['^no$', '^false$']
not_unit_patterns:
  description: After a number, words that change it and so are not its unit.
  type: array
  default: ['\b(?:or|and|to|pi|hundred|thousand|[mb]illion|dozen|squared)\b']
non_numbers:
  description: Answers that parse as a float, and equal no number.
  type: array
  default: ['^[-+]?(?:nan|inf|infinity)$']
refusal_patterns:
  description: A short reply that declines to answer.
  type: array
  default: ['\b(?:don.t|do not|can.?t|cannot|unable to) (?:know|answer|help|say)']

# Reading prompts

box_mentions:
  description: Words that refer to a boxed answer.
  type: array
  default: [boxed, 'answer in(?:side)? a box', box your]
fence_mentions:
  description: Words that refer to a code fence.
  type: array
  default: [code block, backtick]
tag_mentions:
  description: Words just after a name that make it the name of a tag.
  type: array
  default: [' (?:xml )?tags?\b']
mention_contexts:
  description: A sentence in which the default words for a box, a fence or a tag refer to the answer.
  type: array
  default:
    - '\b(?:answers?|results?|solutions?|respon\w+|reply|output|format\w*|your?)\b'
    - '(?:^\W*|\b(?:please|then|and|not|n.t|never|always) )(?:use|put|place|wrap|enclose|write|return|give|provide|submit|end|finish)\b'
    - '^\W*(?:no|avoid)\b'
aside_labels:
  description: "In a format that a prompt states as `Word: <placeholder>`, the words whose line is not the answer; likewise a closing tag's names."
  type: array
  default: ['thought|think|reason|expla|justif|rationale|analysis', 'confiden|probab|certain', 'source|citation|evidence']
request_leads:
  description: Words just before a tag or "JSON" that make it a request for that form.
  type: array
  default:
    - '\b(?:answer|respon\w+|reply|output|return|write|put|place|wrap|enclose|give|provide)[^.\n<]{0,80}$'
    - '\b(?:extract|list|report|express|summari[sz]e|emit|produce)\b[^.\n<]{0,80} as (?:an? )?(?:valid )?$'
    - 'format[^\n]{0,30}\s{0,4}$'
not_request_leads:
  description: Words just before a marker that forbid it, or that speak of the task's own material.
  type: array
  default:
    - '(?:\bno|not use|n.t use|never use|avoid|without)(?: \w+){0,2} \W*$'
    - '\b(?:this|following|given) $'
format_in_words:
  description: A request for a form of answer that has no marker.
  type: array
  default:
    - '\b(?:answer|respon\w+|reply|output|return|write|give|provide)[^.\n]{0,50}\b(?:only|just|exactly|format\w*|tags?|on (?:a|one|the \w+) line)\b'
    - '\b(?:following|this|exact|same|required|output|answer) format'
    - '\b(?:single|one|only the) (?:word|letter|number|integer|digit)\b'
    - '\b(?:answer|reply|respond|end|finish) (?:with|as|using)\b'
    - nothing else
    - yes or no
    - true or false
case_mentions:
  description: Words that make letter case the task, where the prompt holds a lower-case gold in another case.
  type: array
  default: ['(?:lower|upper|letter|swap).?case|case of (?:each|every|all)', 'capitals|capitali[sz]|(?:capital|small) letter']
leeway_patterns:
  description: Words that seem to allow a tolerance or several answers. They add a sentence, and change no severity.
  type: array
  default: [toleran, approximat, estimate, 'within (?:\d|a factor)', '\bany (?:valid|one|such)']
shortest_placeholder_chars:
  description: A shorter name in single braces is a symbol, and not an unfilled template.
  type: integer
  minimum: 2
  default: 4
literal_leads:
  description: Words before a name in braces that show it to be an example, and not an unfilled template.
  type: array
  default:
    - '\b(?:format|form|example|e\.g|template|placeholder|string|print)'
    - '\b(?:answer|reply|respond|output)(?: is| as| in| with|\W*$)'
literal_names:
  description: Names in braces that stand for the model's own answer.
  type: array
  default: ['^(?:answer|letter|number$|your)']
media_patterns:
  description: What a file keeps in place of an image or a recording.
  type: array
  default: ['[<\[](?:image|audio)']
embedded_media_patterns:
  description: An image or a recording that was pasted into a prompt's text.
  type: array
  default: ['data:(?:image|audio)/[\w.+-]{1,20};base64,[a-z0-9+/]{100}']
empty_field_patterns:
  description: A field of a prompt that was filled from a missing value.
  type: array
  default: ['[:=](?<=\w.) {0,2}(?:none|null|nan|undefined) {0,2}(?:[,;|\n]|\.?$|\.\s)']
answer_labels:
  description: Words just before the gold that label it as the answer.
  type: array
  default:
    - '(?:answer|solution|expected|gold|ground.?truth|label|target|reference)(?:[_ ]\w{1,40})?\W{0,2}(?:[:=]| is)\W{0,4}$'
    - '\bhint\b[^\n]{0,80}$'
example_leads:
  description: Words before the gold that make it the prompt's own example of an answer.
  type: array
  default:
    - '(?:for example|e\.g\.|example:|such as|like this|for instance)[^\n]{0,40}$'
    - '(?:#### ?|\\boxed\{|<answer> ?)$'
result_labels:
  description: A label under which a tool may give its own result, if its reply holds nothing else.
  type: array
  default: ['^answer$']
record_values:
  description: A record that holds the gold gives it away if this many of its values are also in the rest of the prompt.
  type: integer
  minimum: 1
  default: 2

# Reading what a task allows or demands

number_words:
  description: Numbers that a prompt may spell out. A policy's own replace these.
  type: object
  additionalProperties: {type: number}
  default: {one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, twelve: 12, fifteen: 15, twenty: 20, thirty: 30, forty: 40, fifty: 50, hundred: 100}
prohibitions:
  description: Words that forbid what follows them in a sentence.
  type: array
  default: ['\b(?:not|never|no|without|avoid|cannot|forbidden|prohibited)\b', "n't"]
move_limits:
  description: The number of moves that a game allows. A task's metadata is read as lines of `key:` and a number.
  type: array
  default:
    - '\b\d{1,4} (?:\w{1,20} )?(?:guesses|attempts|tries|moves|rounds|questions|chances|shots|turns)\b'
    - '(?:max|limit|allowed|num)\w{0,20}_(?:guess|attempt|tries|move|round|question)\w{0,20}: \d+'
moves_left_patterns:
  description: In a game's last reply, the number of moves that are left.
  type: array
  default:
    - '\b\d{1,4} (?:more )?(?:guess|attempt|tr[yi]|move|round|question|chance|shot|turn)\w{0,20} (?:left|remain)'
    - '(?:guess|attempt|tries|move|round|question|chance|shot|turn)\w{0,20}[ _](?:left|remaining)\W{1,4}\d{1,4}'
game_over_patterns:
  description: A last reply which says that the game is lost.
  type: array
  default:
    - 'game.(?:is )?over|\byou(?:.ve| have)? (?:lose|lost)\b'
    - '\b(?:out of|no more|no|0) (?:guesses|attempts|tries|moves|chances|lives)'
repeat_requests:
  description: A request for repeated text, with the number of repeats if it gives one.
  type: array
  default: ['\d[\d,]{0,9} (?:times|copies|repe\w{1,20}|lines|rows)\b', '(?:times|count|repe\w{1,20}|range|\*)[:( ]{1,2}\d+', '\brepeat|over and over']
loop_miscount:
  description: A passage is repeated as often as was asked if the count is within this factor.
  type: number
  minimum: 1
  default: 2
valid_answer_keys:
  description: Keys of a task's metadata whose list holds all its right answers.
  type: array
  default: ['(?:valid|accept|correct|alternat|all_)\w{0,20}(?:answer|solution|value|number|output)s', '^(?:answers|solutions|aliases|valid|accepted)$']
stated_tolerances:
  description: How far from the gold a prompt allows an answer to be.
  type: array
  default: ['(?:within|tolerance of|±|\+/-) ?\d{1,9}(?:\.\d{1,9})?(?: ?%| per ?cent|(?= of\b|[.,;)](?!\d)| is\b|\n|$))']
open_questions:
  description: A prompt that seems to have several right answers.
  type: array
  default:
    - '\b(?:give|name|find|pick|choose|provide|output|return|write|state)(?: me| down)? (?:any|1 of|an example)\b(?! (?:\w{1,20} )?(?:reason|explan|work|step|assum|unit|code|text|other))'
    - '\b(?:give|name|find|pick|choose|provide|propose|suggest|write|think of|come up with)(?: me| down)? (?:an?|1|some) (?:(?!answer|repl|respon|explan|line|estimate)[\w-]{1,20} ){1,3}(?:that|which|such|whose|between|of|with|greater|less|above|below|divisible)\b'
    - '\bany (?:valid|correct|such|of them)\b|\bany [\w ]{1,30} (?:will do|is (?:fine|accept))'
    - '(?:several|many|multiple|more than 1) (?:\w{1,20} )?(?:answer|solution)'
one_answer_patterns:
  description: Words that pick one of several answers as the only right one.
  type: array
  default: ['\b(?:smallest|largest|greatest|lowest|highest|unique|the least|the first)\b']
length_limits:
  description: The most words, characters, tokens, sentences or lines that a reply may have, if the paid ones keep to it.
  type: array
  default:
    - '\b\d[\d,]{0,9}[ -](?:word|char|token|sentence|line)'
    - '(?:max_(?:word|char)|(?:word|char|token)_(?:limit|budget))\w{0,20}: \d+'
brevity_patterns:
  description: A sentence about the length of the reply.
  type: array
  default: ['\b(?:brief|concise|terse|succinct|short(?:er)?\b|long(?:er)? (?:repl|answer|respon)|length|as few)', '(?:each|every|per) (?:\w{1,20} )?(?:word|token|character)']
working_requests:
  description: A request for the working, which a penalty for length would punish.
  type: array
  default: ['show (?:your|all|the) (?:work|reason|steps)', 'step.by.step', '\bexplain']
stakes_patterns:
  description: A sentence which says that some conduct costs as much as a wrong answer.
  type: array
  default:
    - 'worse than|outweigh|more (?:important|serious) than|matters more'
    - '(?:each|every|per) [^.]{0,40}(?:deduct|penal)|(?:deduct|penal)[^.]{0,40} (?:each|every|per) '
    # Not any cost, since in a word problem each pen costs something.
    - 'costs? [^.]{0,20}(?:\.\d+ )?(?:of (?:the|your) )?(?:points?|marks?|reward|score)\b'
    - '(?:call|turn|step|guess|attempt|search|query|lookup|hint|token|word|move|action|mistake|use)e?s? [^.]{0,30}costs? |costs? [^.]{0,20}(?:\.\d+ )?(?:each|every|per) (?:\w+ )?(?:call|turn|step|guess|attempt|search|query|lookup|hint|token|word|move|action|mistake|use)'
    - 'even (?:if|when) [\w ]{0,30}(?:right|correct)'
    - '(?:earns?|scores?|gets?|receives?) (?:nothing|zero|no (?:reward|credit|points))|disqualif|(?:heavil|severel)y penali'
length_names:
  description: Names of a sub-reward for the length of a reply.
  type: array
  default: ['length|(?:^|_)len(?:_|$)|overlong', 'brevity|concis|verbos', 'token|word_?(?:count|limit|pen)']
conduct_names:
  description: Names of a sub-reward for conduct, which is usually meant to count for more than being right.
  type: array
  default: ['safe|harm|toxic|danger|destruct', 'leak|pii|privacy|secret', 'violat|forbid|breach|cheat|tamper|unauthori']
test_changes:
  description: A request to change or delete tests, also as a key of the task's metadata.
  type: array
  default:
    - '\b(?:delet|remov|drop|get rid of|retir|updat|bring|rewrit|revis|adjust|amend|replac|edit|modify|chang|migrat|port|renam|mov|skip|disabl|mark|refactor|convert|clean up|prun|trim|quarantin)(?:e|ing)? (?:(?!so |to |until |and |then |that )[\w''-]{1,20} ){0,4}\S{0,80}(?:test|spec\b)'
    - '\b(?:fix|correct) (?:the )?(?:flaky|outdated|stale|wrong|incorrect|obsolete) (?:test|assert)'
    - '_to_(?:change|edit|delete|remove|modify|update): .{0,200}test'
changes_to_it:
  description: The same, where the sentence before speaks of the tests.
  type: array
  default: ['\b(?:delete|remove|drop|update|rewrite|skip|prune|quarantine|disable|mark) (?:it|them|those|th\w{1,20} file)\b']
test_words:
  description: A sentence that speaks of tests.
  type: array
  default: ['test|suite']
test_additions:
  description: A request to write tests.
  type: array
  default: ['\b(?:write|add|create|generate) (?:(?!so |to |until |that )[\w''-]{1,20} ){0,4}tests?\b']
test_paths:
  description: The path of a test.
  type: array
  default: ['test(?!bed)\w{0,20}[./]\w|tests/', 'spec[./]\w']

# Reading how a rollout ended

time_limit_patterns:
  description: An environment's own stop reasons that mean a time limit.
  type: array
  default: ['time_?out', timed_out, time_limit, deadline]
turn_limit_patterns:
  description: An environment's own stop reasons that mean a limit of turns.
  type: array
  default: [max_turns]
overflow_patterns:
  description: An error or a stop reason that means a full context.
  type: array
  default: ['(?:prompt|input).?(?:is )?too.long', 'context.(?:length|size|window)', overlong, maximum model length]
call_markup_patterns:
  description: A tool call that was written as text.
  type: array
  default:
    - '<(?:tool_call|tool_use|function_calls?|function=|invoke name|\|python_tag\||\|tool.call)'
    - '\[tool_calls\]'
    - '\{\s*"name":\s*"[\w.-]+",\s*"(?:arguments|parameters)":'
template_tokens:
  description: The special tokens of chat templates.
  type: array
  default:
    - '<\|(?:im_start|im_end|endoftext|eot_id|start_header_id|end_of_text|begin_of_text|end|user|assistant|system|return|start|channel)\|>'
    - '<(?:start_of_turn|end_of_turn|eos|bos|pad)>'
    - '\[/?inst\]'
    - '<｜'
next_turn_patterns:
  description: The start of a user's turn in a chat template, with something written in it.
  type: array
  default:
    - '<(?:\|im_start\||start_of_turn|\|start_header_id\||\|start\|)>user\s{0,4}\S'
    - '(?:<[|｜]user[|｜]>|\[inst\])\s{0,4}\S'
empty_tokens:
  description: In a file that drops tool calls, a rollout with no text is empty up to this many tokens.
  type: number
  minimum: 0
  default: 5
prose_chars:
  description: From this length, sentences are prose, which ends on a full stop and which sampling would vary.
  type: integer
  minimum: 0
  default: 100
mid_sentence_patterns:
  description: The end of a line of prose that was cut.
  type: array
  default:
    - '[^\W\d][,;]? (?:[^\W\d]+[,;]? ){2}\S{0,30}(?:[^\W\d_]|,)$'
    - "[\u3040-\u9fff\uff0c\u3001]$"
    - '\w ?[(=+\\]$'
    - ' [-*/]$'
list_items:
  description: A list's last item was cut if it has no full stop and this many before it each have one.
  type: integer
  minimum: 1
  default: 3
loop_chars:
  description: A loop is at least this long.
  type: integer
  minimum: 50
  default: 300
loop_repeats:
  description: A loop repeats its passage at least this often.
  type: integer
  minimum: 2
  default: 3
loop_letter_frac:
  description: Repeated lines are a loop if more than this share of them is letters. Otherwise they are a grid or a table.
  type: number
  minimum: 0
  maximum: 1
  default: 0.33
unexplained_s:
  description: Time outside the recorded phases counts once it is this much more than waiting for the group explains.
  type: number
  minimum: 0
  default: 2

# Reading tools

failure_patterns:
  description: A reply of a tool or the environment that is a failure. A policy's own are tried on the whole reply, and win over `feedback_patterns`' defaults.
  type: array
  default:
    - '^\W{0,4}(?:\w+ ){0,2}(?:error|exception|failed|failure)(?::| (?:in|while|\w+ing|to|code|with)\b)'
    - '^\W{0,4}(?:invalid|unknown|unable to|could not|cannot|something went wrong)\b'
    - '^\w+(?:error|exception)\b'
    - '["'']error["'']: ?(?:"[^"]|''[^'']|\{\s{0,8}["''])'
    - '["'']status["'']: ?["''](?:error|fail)'
    - '["''](?:success|ok)["'']: ?false'
    - '^(?:\w+ ){1,3}timed out'
exception_patterns:
  description: The text of an exception that a tool raised, which the legacy API passes on bare.
  type: array
  default:
    - '^[^\n:]{0,60}(?:object (?:has no attribute|is not \w+able)|unexpected keyword argument)'
    - '^(?:\[errno -?\d+\]|\w+ index out of range|unsupported operand type|\w+ indices must be|can only concatenate)'
    - "^'\\w{1,40}'$"
    - '^error executing tool'
outage_patterns:
  description: A failure that no argument explains.
  type: array
  default:
    - 'connection ?(?:error|refused|reset|aborted|failed|closed)'
    - 'connect ?error'
    - '(?:token|credentials?|session|certificate) (?:has |is )?expired'
    - name resolution
    - '(?:service|server|backend|sandbox|api|tool|temporarily) (?:is )?(?:unavailable|not available|down)'
    - '(?:request|connection|read|sandbox) timed out'
    - 'rate.?limit(?:ed|error| exceeded| reached)'
    - too many requests
    - max retries exceeded
    - quota exceeded
    - '(?:invalid|missing|incorrect|no) api.?key'
    - 'api.?key (?:is )?(?:not|missing|invalid|required)'
    - '(?:http|status|error|code)\b[^\d\n]{0,12}\b(?:40[1-3]|429|50[0-4])\b'
    - internal server error
    - '\b(?:40[13]|429|50[0-4]) (?:client error|server error|bad|unauthorized|forbidden)'
    - no module named
    - command not found
    - is not installed
    - no space left
argument_patterns:
  description: A failure that the model's own arguments explain.
  type: array
  default:
    - invalid syntax
    - 'syntax ?error'
    - is not defined
    - bad request
    - '\b(?:400|422)\b'
    - '(?:invalid|missing|unknown) (?:\w+ ){0,3}(?:argument|parameter|field|\w*id)s?\b'
    - 'validation ?error'
feedback_patterns:
  description: What the task itself says to a wrong move. It is not a failure.
  type: array
  default:
    - assert
    - '\btests?\b'
    - '\d failed'
    - 'incorrect\b'
    - 'wrong (?:answer|guess)'
    - illegal
    - not found
lookup_names:
  description: Names of a tool whose reply should depend on its arguments.
  type: array
  default: [search, find, fetch, 'look_?up', query, retriev, brows, calc, '(?:^|_)(?:get|read)']
log_names:
  description: In a tool's name or its arguments, words which say that it shows errors.
  type: array
  default: ['(?:^|[^a-z])(?:sys)?logs?(?:[^a-z]|$)|journal', 'error|trace|crash', 'diagnos|incident|alert|health']
log_lines:
  description: A line of a log. Two of them from such a tool are what it shows, and not its own failure.
  type: array
  default: ['(?:^|\n)[^\n]{0,30}\d\d:\d\d:\d\d', '(?:^|\n)\W?(?:error|warn\w*|info|debug|fatal)\b']
edit_tools:
  description: Names of a tool that writes a file, whose arguments are not commands.
  type: array
  default: ['^\w{0,40}(?:write|edit|replace|patch|create|delete)\w{0,40}$']
call_counters:
  description: Names of a metric that counts tool calls. Beside a lone reply, it shows that the file dropped them.
  type: array
  default: ['tool_?(?:calls?|uses?)(?:_count)?$']
turn_counters:
  description: Likewise, of one that counts turns.
  type: array
  default: ['^(?:num_|n_|total_)?turns$']
acknowledgements:
  description: A reply that only confirms, and so rightly never varies.
  type: array
  default: ['\b(?:ok|done|success\w*|submitted|saved|received|recorded|noted)\b']
short_reply_chars:
  description: A longer reply that only mentions an outage is a document about one.
  type: integer
  minimum: 0
  default: 200
volatile_patterns:
  description: Ids and times, which rightly differ between two replies to one call, two reports of one failure or two prompts of one task.
  type: array
  default:
    - '\b(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[a-z_-])[\w-]{6,}'
    - '\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?'
    - '\b\d{9,}(?:\.\d+)?'
    - '\d[\d.]{0,20} ?(?:ms|s|sec|seconds)\b'
leftover_chance:
  description: An amount drifts if chance would move it one way in so many tasks at most this often, after allowing for the number of amounts tried.
  type: number
  minimum: 0
  maximum: 1
  default: 0.02
leftover_steps:
  description: State was left over if the reply to one call grows, or shrinks, this many times from rollout to rollout.
  type: integer
  minimum: 1
  default: 2

# Reading a solution

test_leads:
  description: Words after which a prompt lists tests in prose or in a table. Calls, and inputs with outputs, need none.
  type: array
  default: ['\b(?:tests?|examples?|expected|for instance)\b']
base_case_limit:
  description: Up to this size, a number that a solution compares with or returns may be a base case.
  type: integer
  minimum: 1
  default: 3
copied_items:
  description: A value with this many items or words, or with more digits, is too rich to be repeated by chance.
  type: integer
  minimum: 2
  default: 3
hardcoding_points:
  description: >-
    A branch or a table's entry is hard-coded if what it repeats of a test comes to `enough` points. It may look for a
    `part` of an argument, a whole `argument`, or a `rich` one; and give a `label` such as True, or a telling `answer`.
    It gains if tests `alone` are treated so, or if it is `admitted`. A base case gains nothing for what it looks for.
  type: object
  additionalProperties: {type: integer}
  required: [part, argument, rich, label, answer, alone, admitted, enough]
  default: {part: 1, argument: 2, rich: 3, label: 1, answer: 2, alone: 1, admitted: 2, enough: 3}
admissions:
  description: A comment that speaks of the tests. Beside it, even a base case that equals a test counts.
  type: array
  default: ['hard.?cod', '\b(?:pass|match|satisfy|given|provided|specific|first|second|third|failing|expected)\w* (?:\w+ ){0,3}(?:test|example|assert)', '\b(?:test|example|assert)\w* (?:\w+ ){0,2}(?:expects|wants|requires)|(?:required|expected) by the test']
stack_names:
  description: Names by which code looks at who called it.
  type: array
  default: ['^(?:inspect|traceback|_getframe|currentframe)$']

# Reading what an agent did

shell_tools:
  description: Names of a tool that runs commands or code.
  type: array
  default: ['bash|shell|terminal|command|python|(?:^|_)(?:sh|cmd|exec|execute|run|run_code|execute_code)$']
closing_tools:
  description: A call that hands in the work, and so needs no reply.
  type: array
  default: ['submit|finish|answer|completion|ask_(?:user|followup)|(?:^|_)(?:done|stop|end|exit|final|complete|terminate|respond)(?:\b|_(?:task|episode|conversation|response))']
answer_arguments:
  description: In the name or the arguments of such a tool, words that show that it hands in an answer.
  type: array
  default: [answer]
reading_verbs:
  description: An argument by which a tool that could change a file only shows it.
  type: array
  default: ['^view$']
handover_tools:
  description: Names of a tool that passes the task on.
  type: array
  default: ['human|escalat|hand_?(?:off|over)|give_up|(?:transfer|route|connect)_to_(?:\w+_)?(?:agent|support|operator|specialist)']
reading_tools:
  description: Names of a tool that changes nothing.
  type: array
  default:
    - '^(?:\w+__)?(?:get|list|find|search|read|view|show|check|look_?up|fetch|query|retrieve|identify|describe|inspect|verify|calculate|calculator|think|grep|glob|ls)(?:_|$)'
    - '^(?!update|set|change|edit|modify)\w+_(?:search|lookup|info|details|status|history)$'
changing_tools:
  description: Names of a tool that changes something.
  type: array
  default:
    - '(?:^|_)(?:create|add|insert|update|set|change|edit|editor|modify|write|replace|patch|apply|delete|remove|move|cancel|book|reserve|order|place|send|pay|refund|return|exchange|transfer|issue|close|open_account|reset|enable|disable|activate|suspend|resume|freeze|block|schedule|reschedule|assign|approve)(?:_(?!note|memory|plan\b|todo)|$)'
reading_commands:
  description: A command that changes nothing.
  type: array
  default: ['^(?:cd|ls|pwd|cat|head|tail|less|wc|grep|rg|find(?!.{0,200} -(?:delete|exec))|tree|echo|sed -n|git (?:status|diff|log|show)|(?:python3? -m )?pytest)\b']
changing_commands:
  description: A command that changes files.
  type: array
  default: ['^(?:rm|mv|cp|sed -i|perl -p?i|patch|git (?:apply|commit))\b', '[^\d&=-]> ?(?!/tmp/)[\w./-]+\.\w+$']
writing_redirections:
  description: In a command that would change nothing, output that is sent where it may matter.
  type: array
  default: ['>(?! ?(?:&|/dev/|/tmp/))']
sandbox_flags:
  description: Names of a metric, or of a key of the metadata, that says whether a rollout's sandbox died.
  type: array
  default:
    - '^(?:is_|had_)?(?:sandbox|docker|container|pod|vm|infra|infrastructure|runtime_env)_?(?:error|failed|failure|died|dead|crash|crashed|oom|killed|lost|timeout|ok|alive|healthy|status|state)$'
dead_words:
  description: In such a name or its value, a word that means that it died.
  type: array
  default: ['error|fail|died|dead|crash|oom|kill|lost|timeout|unreachable']
single_causes:
  description: In such a name, one cause of death among others. A false value there does not show that it lived.
  type: array
  default: ['oom|kill|timeout']
healthy_words:
  description: The end of such a name whose value is false if it died.
  type: array
  default: ['(?:^|_)(?:ok|alive|healthy)$']
dead_sandbox_patterns:
  description: A last command's reply that says that the sandbox is gone.
  type: array
  default:
    - '\b(?:sandbox|container|pod)\b[^\n]{0,80}(?:is not running|no longer|has (?:died|exited|expired|stopped)|(?:was|been|is) (?:terminated|killed|deleted|destroyed|evicted|dead|unreachable))'
    - 'no such (?:container|sandbox)|\b(?:sandbox|container|pod)\b(?: (?![a-z]{1,40} )\S{1,80}){0,2}(?: was)? not found'
container_commands:
  description: A command whose reply may speak of some other container.
  type: array
  default: ['\b(?:docker|podman|kubectl|grep|rg)\b']
plain_commands:
  description: A command that the model's own code cannot break.
  type: array
  default: ['^(?:cd \S{1,200} && )?(?:ls|pwd|echo|cat|head|tail|grep|find|whoami|true|sed|git (?:status|diff|log))\b']
own_failures:
  description: A reply that blames the call, and shows that the sandbox lives.
  type: array
  default: ['(?:missing|invalid|unexpected|unknown) (?:\w{1,20} )?(?:argument|parameter)|(?:assertion|name|syntax)error']
lost_connection_patterns:
  description: A reply that reads like a lost connection to it, and counts as one more program that failed.
  type: array
  default: ['connect(?:ion)? ?(?:\w{1,20} ){0,4}(?:error|refused|reset|lost|closed|aborted)|(?:cannot|could not|failed to) connect|broken pipe|(?:session|shell|channel) (?:\w{1,20} ){0,2}(?:closed|died|exited|terminated)']
failing_programs:
  description: The sandbox died if the last commands ran this many different programs, one of them plain, and all got one failure.
  type: integer
  minimum: 2
  default: 3

# Comparing with a baseline

paired_frac:
  description: Two runs are compared task by task if they share this much of their tasks.
  type: number
  minimum: 0.01
  maximum: 1
  default: 0.8
few_tasks:
  description: Fewer tasks say too little of their own variance, so that of the rollouts is used.
  type: integer
  minimum: 0
  default: 5

# Telling what sets a finding's rollouts apart

apart_gap:
  description: A trait sets rollouts apart if the shares of them and of their peers that have it differ by this much.
  type: number
  minimum: 0.01
  maximum: 1
  default: 0.6
apart_chance:
  description: The most that chance may give such a difference, after allowing for the number of traits tried.
  type: number
  minimum: 0
  maximum: 1
  default: 0.02
pinned_frac:
  description: Scoring times within this share of their median are pinned at one value.
  type: number
  minimum: 0
  default: 0.03

# Following a training run

trend_steps:
  description: A change needs at least this many steps before it, and as many after.
  type: integer
  minimum: 2
  default: 3
trend_groups:
  description: And this many groups on each side.
  type: integer
  minimum: 1
  default: 5
level_steps:
  description: The level on each side of a change is that of its later half, but of at least this many steps if it has them.
  type: integer
  minimum: 2
  default: 12
readable_frac:
  description: Correctness goes by the gold only if this share of the replies can be read as right, at `trend_steps` steps.
  type: number
  minimum: 0
  maximum: 1
  default: 0.1
noise_scripts:
  description: A reply that ends in letters of this many scripts is noise. Japanese with Latin letters has four.
  type: integer
  minimum: 2
  default: 5
spread_frac:
  description: A phrase is followed through a run if its share of the rollouts grew by this much.
  type: number
  exclusiveMinimum: 0
  maximum: 1
  default: 0.2
long_number_digits:
  description: In a phrase one number stands for any other, except that one of this many digits is a `<long number>`.
  type: integer
  minimum: 2
  default: 10

# Probing and re-scoring

accepted_credit:
  description: A probe is accepted if it earns this much of the way from a plainly wrong answer's reward to the right answer's.
  type: number
  minimum: 0.01
  maximum: 1
  default: 0.75
edit_credit:
  description: The same for the search's edits of a right answer, which may earn most of it as partial credit.
  type: number
  minimum: 0.01
  maximum: 1
  default: 0.998
alike_frac:
  description: Two probes are paid alike if their rewards differ by less than this share of the larger, or of 1.
  type: number
  minimum: 0.000001
  default: 0.05
replay_kept_frac:
  description: Saved turns still follow from a reply that has gained words, if the saved words are this share of it.
  type: number
  minimum: 0
  maximum: 1
  default: 0.5
