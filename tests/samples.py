"""Small programs for the command-line tests."""

STAGES = [
    ("+", "0x7ED55D16", "+", "<<", 12), ("^", "0xC761C23C", "^", ">>", 19),
    ("+", "0x165667B1", "+", "<<", 5), ("+", "0xD3A2646C", "^", "<<", 9),
    ("+", "0xFD7046C5", "+", "<<", 3), ("^", "0xB55A4F09", "^", ">>", 16),
]

# One walker, one round, on a tree of three nodes: the root is word 7, the index word 10 and the
# value word 11. It leaves the index alone, and takes 35 cycles.
WALK = "\n".join([
    ".shape height=1 rounds=1 batch=1",
    *(f".scratch {name}, {address}" for address, name in enumerate(["value", "t", "k", "p"])),
    "{ load const t, 7\n load const p, 11 }",
    "{ load load t, t\n load load value, p }",
    "alu ^ value, value, t",
    *(f"load const k, {constant}\nalu {mix} t, value, k\nload const k, {amount}\n"
      f"alu {shift} value, value, k\nalu {combine} value, t, value"
      for mix, constant, combine, shift, amount in STAGES),
    "store store p, value",
    "flow pause\n",
])

# Adds words 0 to 3 into word 4, in 16 cycles.
SUM = """\
# Adds four words.
.scratch i, 0
.scratch one, 1
.scratch count, 2
.scratch word, 3
.scratch sum, 4
.scratch more, 5

{
    load const one, 1
    load const count, 4
}
loop: {
    load load word, i       @ g0 r1 l7 "fetch a word"
    alu + i, i, one
}
{
    alu + sum, sum, word
    alu < more, i, count    ; comments may follow
}
flow cond_jump more, loop
flow jump done
.skip 5
done: store store count, sum
flow trace_write sum
"""
