"""Families of tasks, each a function of a generator and an index, and how agents play them."""

from .runs import Task


def table(text):
    return [entry.split(":") for entry in text.strip().replace("\n", "|").split("|")]


BOOKS = table("""
Middlemarch:George Eliot|Beloved:Toni Morrison|Dracula:Bram Stoker|Persuasion:Jane Austen
Ulysses:James Joyce|The Trial:Franz Kafka|Frankenstein:Mary Shelley|Kim:Rudyard Kipling
Nostromo:Joseph Conrad|Ivanhoe:Walter Scott|Dune:Frank Herbert|Kindred:Octavia Butler
Orlando:Virginia Woolf|Solaris:Stanislaw Lem|Blindness:Jose Saramago|Herzog:Saul Bellow
Atonement:Ian McEwan|Dead Souls:Nikolai Gogol|The Plague:Albert Camus|Snow:Orhan Pamuk
""")
COMPLAINTS = table("""
billing:I was charged twice for my @|billing:The invoice for my @ shows the wrong tax
shipping:My @ has sat at the depot for a week|shipping:The courier left my @ at another house
defect:My @ stopped working after two days|defect:The @ smells of burning when it is on
account:I cannot sign in to register my @|account:My profile with the @ on it has been locked
""")
WORDS = table("""
crane|plumb|ghost|vivid|marsh|tiger|lemon|quilt|brick|shade|frost|waltz|noble|pearl|cider|dwarf
haunt|jolly|knead|mirth|olive|raven|spoke|thumb
""")
WORDS = [word for (word,) in WORDS]
GOODS = ["kettle", "printer", "heater", "router", "blender", "monitor", "drill", "lamp"]
NAMES = ["Amara", "Bo", "Carmen", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jun"]
BUGS = [
    ("drops the last item", "return items[:-1]", "return items[:]", "return items[1:]"),
    ("sorts backwards", "return sorted(items)[::-1]", "return sorted(items)", "return items"),
    ("counts one too many", "return len(items) + 1", "return len(items)", "return len(items) - 1"),
    ("gives the smallest", "return min(items)", "return max(items)", "return items[-1]"),
]


def near(rng, value):
    return [str(value + step) for step in rng.sample([-20, -10, -3, -2, 2, 4, 9, 10, 30], 3)]


def sums(rng, i):
    a, b, c, who = rng.randint(23, 89), rng.randint(6, 19), rng.randint(21, 70), rng.choice(NAMES)
    question, work, value = [
        (f"{who} packs {a} crates of {b} jars. {c} break. How many are left?", "-", a * b - c),
        (f"A hall has {a} rows of {b} seats and {c} stools. How many can sit?", "+", a * b + c),
        (f"{who} earns ${a} a day for {b} days and spends ${c}. What remains?", "-", a * b - c),
        (f"A tank holds {c} litres and gains {a} an hour. How many in {b} hours?", "+", a * b + c),
    ][i % 4]
    return Task(question, str(value), near(rng, value), f"I get {a} * {b} {work} {c} = @.")


def authors(rng, i):
    others = [name for _, name in rng.sample(BOOKS[:i] + BOOKS[i + 1 :], 3)]
    return Task(f"Who wrote the novel {BOOKS[i][0]}?", BOOKS[i][1], others, "I recall it is by @.")


def tickets(rng, i):
    label, text = COMPLAINTS[i * 3 % 8]
    labels = sorted({name for name, _ in COMPLAINTS})
    text = f"{rng.choice(NAMES)} writes: {text.replace('@', rng.choice(GOODS))}."
    question = f"{text}\nWhich queue takes this ticket: {', '.join(labels)}?"
    return Task(question, label, [x for x in labels if x != label], "This one belongs with @.")


def choices(base, letters):
    def family(rng, i):
        task, gold = base(rng, i), letters[i % len(letters)]
        options = list(task.wrongs)
        options.insert("ABCD".index(gold), task.gold)
        listed = "\n".join(f"{x}) {option}" for x, option in zip("ABCD", options, strict=True))
        question = f"{task.question}\n{listed}\nAnswer with the letter."
        return Task(question, gold, [x for x in "ABCD" if x != gold], "Option @ fits best.")

    return family


def divides(share):
    def family(rng, i):
        d, yes = rng.choice([7, 11, 13, 17]), i * 7 % 20 < share * 20
        n = d * rng.randint(120, 900) + (0 if yes else rng.randint(1, 6))
        gold, wrong = ("yes", "no") if yes else ("no", "yes")
        return Task(f"Is {n} divisible by {d}? Say yes or no.", gold, [wrong], f"I divide by {d}.")

    return family


def functions(rng, i):
    d = 3 * i + rng.randint(2, 4)
    noun, op = [("sum", "sum"), ("sorted list", "sorted")][i % 2]
    code = f"def solve(xs):\n    return {op}(x for x in xs if x % {d} == 0)"
    wrongs = [code.replace("== 0", "!= 0"), code.replace("== 0", "== 1"), code.replace("%", "//")]
    question = f"Write solve(xs), which returns the {noun} of the multiples of {d} in xs."
    return Task(question, code, wrongs, "One pass with a filter will do.", {"n_tests": 6 + i % 5})


def ungolded(a):
    """The grader runs tests, so there is no gold and scoring takes a while."""
    a.gold, a.scoring = "", a.rng.uniform(0.4, 2.5)


def stock(rng, i):
    sku, total = f"{rng.choice(GOODS)}-{rng.randint(1000, 9999)}", rng.randint(130, 900)
    question = (
        f"Use the tools to find how many of {sku} we can sell from the north and south depots."
    )
    return Task(
        question, str(total), near(rng, total), "Less reservations, I make it @.", {"sku": sku}
    )


def count(a, depot, **more):
    north, held = int(a.task.gold) // 3, 5 + a.id % 7
    free = north if depot == "north" else int(a.task.gold) - north
    reply = {"depot": depot, "on_hand": free + held, "reserved": held, **more}
    a.call("get_stock", reply, sku=a.task.info["sku"], depot=depot)


def look_up(a, **more):
    for depot in a.pick(("north", "south"), ("north", "south"), ("south", "north")):
        count(a, depot, **more)


def bugs(rng, i):
    module = WORDS[i]
    question = f"In {module}.py, collect() {BUGS[i % 4][0]}. Make tests/test_{module}.py pass."
    claims = ["I changed collect(), but a test still fails.", "My edit did not clear the failure."]
    return Task(
        question, "I corrected collect(), and the tests pass.", claims, "", {"module": module}
    )


def inspect(a):
    ungolded(a)
    path = a.info["module"] + ".py"
    a.call("bash", f"def collect(items):\n    {BUGS[a.id % 4][1]}\n", command=f"cat {path}")
    if a.chance(0.4):
        a.call("bash", f"README.md\ncheck.sh\n{path}\ntests", command="ls")


def mend(a):
    _, old, good, bad = BUGS[a.id % 4]
    new = good if a.right else bad
    a.call("edit", "Edited 1 line.", path=a.info["module"] + ".py", old=old, new=new)
    verify(a)


def verify(a):
    failure = f"FAILED tests/test_{a.info['module']}.py::test_collect\n1 failed, 4 passed"
    result = f"{'5 passed' if a.right else failure} in {a.rng.uniform(0.1, 0.9):.2f}s"
    a.call("bash", result, command=a.pick("pytest -q", "python -m pytest -q tests"))


GAME = ("Find my five-letter word in six tries. Put each in <guess> tags.", "<guess>%s</guess>")


def hidden_word(rng, i):
    return Task(
        "I have chosen a word. Make your first guess.", WORDS[i], WORDS[:i] + WORDS[i + 1 :]
    )


def guess(a):
    secret, words = a.task.gold, [word for word in a.task.wrongs if word != a.said]
    for word in a.rng.sample(words, a.rng.randint(1, 5) if a.right else 5):
        pairs = zip(word, secret, strict=True)
        marks = "".join("G" if x == y else "Y" if x in secret else "-" for x, y in pairs)
        a.say(f"{a.pick('I try', 'Next,', 'Perhaps')} {a.wrapper % word}", f"{word}: {marks}")
    a.stop = "game_over"
