"""Writes random kernels with barriers in loops, in branches and after returns, for against_host.py.

Each statement has a team, which runs it together: the block, a warp or one thread. A statement's
conditions are the same for its whole team, so every program is valid CUDA. Each thread stirs what it
passes into its own x.
"""

from random_cpp import Dice

HEAD = """#include "see.h"
__device__ unsigned three = 3;
__device__ unsigned stirred(unsigned x, unsigned n) {
    for (unsigned i = 0; i < n; i++) x += x >> 3;
    return x;
}
"""
LOCALS = "unsigned t = threadIdx.x, b = blockIdx.x, w = t / 32, n = three, p = t < 20 * n, q = t % 8 < n + b;"

# What is the same for all of a team. u changes as the block runs.
VALUES = {
    "block": ["b", "n", "u", "(u + b)", "(u >> 2)"],
    "warp": ["w", "(w + b)", "(w + u)"],
    "thread": ["t", "x", "(x >> 5)", "(t / 7)", "(t > 80)"],
}


class Writer:
    def __init__(self, dice, threads_return, is_plain):
        self.dice = dice
        # A shuffle can't read from a thread that has returned.
        self.threads_return = threads_return
        # Its barriers are in loops but in no branch, so it isn't written in lockstep.
        self.is_plain = is_plain
        self.helpers = []

    def value(self, team, counters=()):
        return self.dice.choice([*VALUES[team], *counters])

    def test(self, team, counters):
        return f"{self.value(team, counters)} % {self.dice.pick(2, 3, 4)} {self.dice.pick('==', '!=')} 1"

    def work(self, team):
        dice, k = self.dice, self.dice.fresh()
        own = [
            f"x = x * 31 + {k};",
            f"if (t < {dice.pick(1, 40, 81)}) x ^= x >> 3 | {k};",
            f"if ({dice.pick('p && q', 'p && q', 'p || q', 'q')}) x += stirred(x, {dice.pick(1, 'n')});",
            f"x = stirred(x, {self.value(dice.pick(team, 'block'))} % 3);",
        ]
        warps = [f"x += __ballot_sync(~0u, x >> {k % 9} & 1);"]
        if not self.threads_return:
            warps.append(f"x += __shfl_xor_sync(~0u, x, {k % 31 + 1}) >> 1;")
        blocks = [
            f"slots[t] = x; __syncthreads(); x += slots[(t + {k}) % 96]; __syncthreads();",
            f"slots[t] = x; __syncthreads(); u += slots[{k % 96}] % 5; __syncthreads();",
            "u += __syncthreads_count(x & 4);",
            "__syncthreads();",
            *(f"x = {name}(x, u, slots);" for name in self.helpers),
        ]
        return dice.choice(
            {"thread": own, "warp": own + warps * 2, "block": own + blocks * 2}[team]
        )

    def statements(self, team, depth, counters, exits):
        return self.dice.several(lambda: self.statement(team, depth, counters, exits), 1, 3, "\n")

    def loop(self, team, depth, counters, exits):
        i = f"i{self.dice.fresh()}"
        count = f"{self.value(team)} % 3 + {self.dice.pick(0, 1)}"
        start = f"unsigned {i} = 0, {i}_end = {count}"
        jumps = self.dice.random() < 0.2 and not self.is_plain
        exits = exits if jumps else [*exits, "break;", "continue;"]
        body = self.statements(team, depth - 1, [*counters, i], exits)
        if self.is_plain and team == "block":
            count = self.dice.pick("n", "n - b", "2", "b")
            return self.dice.pick(
                f"for (unsigned {i} = 0; {i} < {count}; {i}++) {{\n{body}\n}}",
                f"{{ unsigned {i} = 0; do {{\n{body}\n}} while (++{i} < {count}); }}",
            )
        if jumps:
            return f"{{ {start}; {i}_again: {{\n{body}\n}} if (++{i} < {i}_end) goto {i}_again; }}"
        return self.dice.pick(
            f"for ({start}; {i} < {i}_end; {i}++) {{\n{body}\n}}",
            f"{{ {start}; do {{\n{body}\n}} while (++{i} < {i}_end); }}",
            f"{{ {start}; for (;;) {{ if ({i}++ == {i}_end) break;\n{body}\n}} }}",
        )

    def statement(self, team, depth, counters, exits):
        """`counters` are the same for the team, and `exits` are the jumps that it may take."""
        dice = self.dice
        kind = dice.pick(
            *["work", "exit"], *["if", "loop", "loop", "switch", "skip", "split"] * (depth > 0)
        )

        if self.is_plain and team == "block":
            kind = dice.pick("work", "split", *["loop"] * (depth > 0))

        def inner(more=(), inside=exits):
            return self.statements(team, depth - 1, counters, [*inside, *more])

        if kind == "exit" and exits:
            return f"if ({self.test(team, counters)}) {dice.choice(exits)}"
        if kind == "if":
            return f"if ({self.test(team, counters)}) {{\n{inner()}\n}} else {{ {dice.pick('', inner())} }}"
        if kind == "loop":
            return self.loop(team, depth, counters, exits)
        if kind == "switch":
            cases = f"case 0: {{ {inner(['break;'])} }} default: {{ {inner()} }} break; case 2: {self.work(team)}"
            return f"switch ({self.value(team, counters)} % 4) {{ {cases} }}"
        if kind == "skip":
            label = f"past{dice.fresh()}"
            return f"{{\n{inner([f'goto {label};'] * 2)}\n}} {label}:;"
        if kind == "split":
            smaller = (
                dice.pick("warp", "thread") if team == "block" and not self.is_plain else "thread"
            )
            leaves = [e for e in exits if "SEE" in e and self.threads_return]
            depth = 2 if self.is_plain and team == "block" else depth - 1
            return f"{{ {self.statements(smaller, depth, counters, leaves)} }}"
        return self.work(team)

    def helper(self):
        name = f"helper{self.dice.fresh()}"
        body = self.statements("block", 1, [], ["return x;"])
        self.helpers.append(name)
        return f"__device__ unsigned {name}(unsigned x, unsigned u, unsigned *slots) {{ {LOCALS}\n{body}\nreturn x; }}"

    def kernel(self):
        body = self.dice.several(
            lambda: self.statement("block", 2, [], ["{ SEE(x); return; }"]), 3, 4, "\n"
        )
        guard = "if (t >= 90 - 30 * b) return;" * self.threads_return
        return (
            f"KERNEL(kernel{self.dice.fresh()}) {{ __shared__ unsigned slots[96]; {LOCALS}\n"
            f"unsigned x = t * 77 + 1, u = n + b; slots[t] = 0; {guard}\n"
            f"{body}\nif ({self.dice.pick('t != 5', 'p && q', 'p || q')}) SEE(x); }}"
        )


def random_barriers(seed, kernels=6):
    dice = Dice(seed)
    parts = []
    for number in range(kernels):
        writer = Writer(dice, threads_return=number % 3 == 2, is_plain=number % 3 == 1)
        parts += [writer.helper(), writer.kernel()]
    return HEAD + "\n".join(parts) + "\n"
