"""Seeded programs for the package's tests: good, faulting and malformed."""

from collections import OrderedDict, defaultdict

BINARY = ["+", "-", "*", "^", "&", "|", "<<", ">>", "<", "==", "//", "cdiv", "%"]
OPERANDS = {
    "alu": dict.fromkeys(BINARY, 3),
    "valu": {**dict.fromkeys(BINARY[:10], 3), "multiply_add": 4, "vbroadcast": 2},
    "load": {"const": 2, "load": 2, "load_offset": 3, "vload": 2},
    "store": {"store": 2, "vstore": 2},
    "flow": {"select": 4, "vselect": 4, "add_imm": 3, "trace_write": 1, "coreid": 1, "pause": 0},
}
LIMITS = {"alu": 12, "valu": 6, "load": 2, "store": 2, "flow": 1}
WORDS = 24  # so few that slots often collide
MEMORY = list(range(64))
JUNK = [None, 1.5, "", "x", "\ud800", b"+", -1, -1536, 1536, 2**31, 2**70, -(2**70), True, (), [],
        {}, ("+",), object(), range(3), {"alu": 1}]


def slot(random, engine):
    op, count = random.choice(list(OPERANDS[engine].items()))
    return (op, *(random.randrange(WORDS) for _ in range(count)))


def bundle(random, pc):
    engines = random.sample(list(LIMITS), random.randrange(3))
    made = {engine: [slot(random, engine) for _ in range(random.randint(1, LIMITS[engine]))]
            for engine in engines}
    if random.random() < 0.1:
        made["flow"] = [random.choice([("jump", pc + 2), ("cond_jump_rel", 0, 1), ("pause",)])]
    if random.random() < 0.1:
        made["debug"] = [random.choice([("comment", "text"), ("compare", 100, "zero")])]
    return random.choice([dict, dict, OrderedDict, lambda plain: defaultdict(list, plain)])(made)


def spoil(random, program):
    """Put junk in place of one bundle, key, list, slot or field; or add too many slots."""
    pc, junk = random.randrange(len(program)), random.choice(JUNK)
    engine = random.choice(list(LIMITS))
    good = slot(random, engine)
    field = random.randrange(len(good) + 1)
    program[pc] = random.choice([
        junk, {"vlau": [good]}, {engine: junk}, {engine: iter([good])}, {engine: [junk]},
        {engine: [good] * 13}, {"debug": junk}, {"debug": [junk]},
        *[{engine: [(*good[:field], junk, *good[field + 1:])]}] * 4,
    ])


def program(random):
    """It has no backward jump, so it ends."""
    made = [{"load": [("const", at, at + 1), ("const", at + 1, at)]} for at in range(2, WORDS, 4)]
    for _ in range(random.randrange(1, 6)):
        made.append(bundle(random, len(made)))
    if random.random() < 0.4:
        spoil(random, made)
    return made
