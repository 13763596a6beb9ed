"""Writes random kernels whose barriers lie in branches and loops, in what OpenCL C and CUDA share.

All jumps around a barrier are the whole group's, so every kernel is valid. They depend on the
arguments, and each launch takes other ways. Between the barriers, work-items part ways.
"""

import subprocess

import numpy as np
from against_host import FOLDER
from random_cpp import Dice

GROUPS, GROUP, LAUNCHES = 3, 32, 12

SPELLINGS = {
    "opencl": """#define KERNEL kernel
#define HELPER
#define GLOBAL global
#define LOCAL local
#define SHARED local
#define ITEM get_local_id(0)
#define GROUP get_group_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
""",
    "cuda": """#define KERNEL __global__
#define HELPER __device__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ITEM threadIdx.x
#define GROUP blockIdx.x
#define SYNC __syncthreads()
""",
}

HELPERS = """HELPER unsigned stirred(unsigned x, unsigned n) {
    for (unsigned i = 0; i < n; i++) x += x >> 3;
    return x;
}
HELPER unsigned exchanged(LOCAL unsigned *slots, unsigned x) {
    slots[ITEM] = x; SYNC; x = slots[(ITEM + 1) & 31]; SYNC;
    return x;
}
"""
PARAMETERS = "GLOBAL unsigned *out, unsigned a, unsigned b"
LOCALS = (
    "unsigned t = ITEM, g = GROUP * 32 + t, c = b * (GROUP + 1), way = 0, own[4] = {1, 2, 3, t};"
)
RESULT = "x + own[0] * 3 + own[1] * 5 + own[2] * 7 + own[3] + u"


class Writer:
    """`together` says that the whole group runs a statement. `counters` are the same for all that
    run it, and `exits` are the jumps that they may take."""

    def __init__(self, dice, has_barriers):
        self.dice = dice
        self.has_barriers = has_barriers
        self.helpers = []

    def number(self, together, counters):
        dice = self.dice
        shared = [f"({dice.pick('a', 'a', 'b', 'c')} >> {dice.randrange(28)})"] * 4 + ["u"]
        together = together or (not self.has_barriers and dice.random() < 0.5)
        own = [] if together else ["t", "t", "x", "(x >> 5)", "(t / 7)", "g"] * 2
        return dice.choice([*shared, *own, *counters])

    def test(self, together, counters):
        dice = self.dice
        tests = [f"{self.number(together, counters)} & 1" for _ in range(3)]
        if not together:
            tests += [f"t {dice.pick('<', '==', '>')} {dice.pick(0, 1, 16, 'a % 32')}"] * 2
        one, other = dice.choice(tests), dice.choice(tests)
        return dice.pick(one, one, one, f"!({one})", f"({one}) && ({other})", f"({one}) || {other}")

    def work(self, together, counters):
        dice, k = self.dice, self.dice.fresh()
        number = self.number(False, counters)
        own = [
            f"x = x * 31 + {k} + {number};",
            f"x ^= {self.test(False, counters)} ? x >> 3 : {k};",
            f"way = {self.test(False, counters)} ? 1 : {dice.pick(0, 2, 'way')};",
            f"if (way == 1) out[g] ^= {k}; else x += 3;",
            f"own[{number} & 3] += x;",
            f"out[g] += x + {k};",
            f"x = stirred(x, {number} & 3);",
        ]
        meetings = [
            "SYNC;",
            f"x += {self.test(True, [])} ? exchanged(slots, x) : {dice.pick(0, 'exchanged(slots, t)')};",
            "SYNC; do out[g] = out[g] * 5 + 1; while (out[g] & 3);",
            f"slots[t] = x; SYNC; x += slots[(t + {k}) & 31]; SYNC;",
            "if (t == 0) slots[0] = x; SYNC; u += slots[0] % 5; SYNC;",
            f"slots[t] = x; SYNC; for (int j = 0; j < {dice.pick(8, '(a & 7)', 't')}; j++) x += slots[j]; SYNC;",
            "slots[t] = x; SYNC; for (int s = 16; s; s >>= 1) { if (t < s) slots[t] += slots[t + s]; SYNC; }"
            " x += slots[0]; SYNC;",
            *(f"x = {name}(out, a, b, x, u, slots);" for name in self.helpers),
            *(
                f"if ({self.test(True, [])} && (x = {name}(out, a, b, x, u, slots), 1)) u++;"
                for name in self.helpers
            ),
        ]
        return dice.choice(own + meetings * 2 * together)

    def block(self, together, depth, counters, exits):
        """One statement, with or without braces."""
        dice = self.dice
        if exits and dice.random() < 0.1:
            return dice.choice(exits)
        if together and dice.random() < 0.1:
            return "SYNC;"
        several = dice.several(lambda: self.statement(together, depth, counters, exits), 1, 3, "\n")
        return f"{{\n{several}\n}}"

    def loop(self, together, depth, counters, exits):
        dice = self.dice
        i = f"i{dice.fresh()}"
        form = dice.pick("for", "for", "for", "stride", "while", "do", "ever", "goto")
        exits = exits if form == "goto" else [*exits, "break;", "continue;"]
        body = self.block(together, depth - 1, [*counters, i], exits)
        if together and form != "goto" and dice.random() < 0.3:
            body = f"{{\n{self.ending(depth - 1, [*counters, i], exits, 'continue;')}\n}}"
        count = dice.pick(2, 3, *[f"{self.number(together, counters)} & 3"] * 4)
        first = "t" if form == "stride" and not together else "0"
        loops = {
            "for": f"for (; {i} < {i}_end; {i}++) {body}",
            "stride": f"for (; {i} < {i}_end * 24; {i} += 32) {body}",
            "while": f"while ({i}++ < {i}_end) {body}",
            "do": f"do {body} while (++{i} < {i}_end);",
            "ever": f"for (;;) {{ if ({i}++ == {i}_end) break;\n{body} }}",
            "goto": f"{i}_again: {body} if (++{i} < {i}_end) goto {i}_again;",
        }
        return f"{{ unsigned {i} = {first}, {i}_end = {count}; {loops[form]} }}"

    def statement(self, together, depth, counters, exits):
        dice = self.dice
        nests = ["if", "if", "else", "loop", "loop", "loop", "switch", "skip", "part", "part"]
        nests += ["once", "cases", "asks"]
        if together and not self.has_barriers:
            return self.statement(False, depth + 1, counters, exits)
        kind = dice.pick(*["work"] * 4, "exit", *nests * (depth > 0))

        def inner(*more):
            return self.block(together, depth - 1, counters, [*exits, *more])

        if kind == "exit" and exits:
            return f"if ({self.test(together, counters)}) {dice.choice(exits)}"
        if kind in ("if", "else"):
            other = f" else {inner()}" if kind == "else" else ""
            return f"if ({self.test(together, counters)}) {inner()}{other}"
        if kind == "loop":
            return self.loop(together, depth, counters, exits)
        if kind == "switch":
            cases = f"case 0: {inner('break;')} default: {inner()} break; case 2: {self.work(together, counters)}"
            return f"switch ({self.number(together, counters)} & 3) {{ {cases} }}"
        if kind == "once" and together:
            leave = dice.pick("break;", "continue;")
            return f"do {{\n{self.ending(depth - 1, counters, exits, leave)}\n}} while (0);"
        if kind == "cases" and together:
            ends = [self.ending(depth - 1, counters, exits, "break;") for _ in range(2)]
            return f"switch ({self.number(True, counters)} & 3) {{ case 0: {{\n{ends[0]}\n}} break; case 1: {{\n{ends[1]}\n}} }}"
        if kind == "asks" and together:
            asked = f"exchanged(slots, x) & 4 {dice.pick('', '&&', '||')}"
            asked += self.test(False, counters) if asked[-1] != " " else ""
            one, other = (self.block(False, 0, counters, []) for _ in range(2))
            joint = dice.pick("&&", "||", f") {one} else if (")
            return f"if (({self.test(True, counters)}) {joint} {asked}) {other}"
        if kind == "skip":
            label = f"past{dice.fresh()}"
            return f"{inner(*[f'goto {label};'] * 2)} {label}:;"
        if kind == "part" and together:
            return self.statement(False, 2, counters, [])
        return self.work(together, counters)

    def ending(self, depth, counters, exits, leave):
        """After its last barrier, each work-item may take `leave` on its own."""
        parts = [self.statement(True, depth, counters, exits)]
        if depth > 0 and self.dice.random() < 0.3:
            one, other = (self.ending(depth - 1, counters, exits, leave) for _ in range(2))
            other = self.dice.pick("", f" else {{\n{other}\n}}")
            parts.append(f"if ({self.test(True, counters)}) {{\n{one}\n}}{other}")
        if self.dice.random() < 0.5:
            parts.append(f"if ({self.test(False, counters)}) {leave}")
        return "\n".join([*parts, self.statement(False, self.dice.pick(0, 1), counters, [leave])])

    def helper(self):
        name = f"helper{self.dice.fresh()}"
        leave = f"return {RESULT} + 1;"
        body = self.ending(1, [], [leave], leave)
        self.helpers.append(name)
        return (
            f"HELPER unsigned {name}({PARAMETERS}, unsigned x, unsigned u, LOCAL unsigned *slots) {{\n"
            f"{LOCALS}\n{body}\nreturn {RESULT}; }}"
        )

    def kernel(self, name):
        dice = self.dice
        exits = [f"{{ out[g] += {RESULT}; return; }}"]
        body = dice.several(lambda: self.statement(True, dice.pick(1, 2, 2), [], exits), 1, 3, "\n")
        end = self.ending(1, [], exits, exits[0])
        return (
            f"KERNEL void {name}({PARAMETERS}) {{ SHARED unsigned slots[32]; {LOCALS}\n"
            f"unsigned x = t * 77 + 1, u = a + b;\n{body}\n{end}\n"
            f"if ({dice.pick('1', 't != 5', 't > 2 && x & 6')}) out[g] += {RESULT}; }}"
        )


def random_flow(seed, kernels, has_barriers=True):
    """The source, which needs one of SPELLINGS before it, and its kernels' names."""
    dice = Dice(seed)
    names = [f"flow{number}" for number in range(kernels)]
    parts = [HELPERS]
    for name in names:
        writer = Writer(dice, has_barriers)
        parts += [writer.helper()] if dice.random() < 0.4 else []
        parts.append(writer.kernel(name))
    return "\n".join(parts) + "\n", names


def arguments():
    return np.random.default_rng(1).integers(2**32, size=(LAUNCHES, 2)).tolist()


def results_on_host(source, names, folder):
    runs = "".join(f"run({name}, {a}u, {b}u);\n" for name in names for a, b in arguments())
    (folder / "host.cpp").write_text(
        f"""{SPELLINGS["cuda"]}{source}
void run(void (*kernel)({PARAMETERS}), unsigned a, unsigned b) {{
    static struct {{ decltype(kernel) function; unsigned a, b, out[{GROUPS * GROUP}]; }} call;
    call = {{kernel, a, b}};
    fibers::launch([] {{ call.function(call.out, call.a, call.b); }}, {GROUPS}, {GROUP});
    fwrite(call.out, sizeof call.out, 1, stdout);
}}
int main() {{ {runs} }}
"""
    )
    command = ["c++", "-std=c++17", "-w", "-include", FOLDER / "host.h", "host.cpp", "-o", "host"]
    subprocess.run(command, cwd=folder, check=True)
    output = subprocess.run([folder / "host"], check=True, capture_output=True).stdout
    return dict(zip(names, np.frombuffer(output, "u4").reshape(len(names), -1), strict=True))


def results_on_device(gpu, kernel):
    results = []
    for a, b in arguments():
        out = gpu.zeros(GROUPS * GROUP, "u4")
        kernel(out, a, b, groups=GROUPS, group=GROUP)
        results.append(out.get())
    return np.concatenate(results)
