import numpy as np
import pytest

import anygpu as ag

STATE = "typedef struct { int n; float time, gravity[2]; float *x; const float *v; } State;"
STEP = "KERNEL void step(GLOBAL State *s) { for (int i = 0; i < s->n; i++) s->x[i] += s->v[i] * s->gravity[1]; s->time += 0.5f; }"


@pytest.fixture(autouse=True)
def _needs_addresses(gpu):
    if not gpu.device.has_addressable_buffers:
        pytest.skip("the device has no shared virtual memory")


@pytest.fixture
def state(gpu):
    return gpu.mirror(
        x=np.zeros(6, ">f4")[::2], v=np.array([1, 2, 3], "f4"), n=3, time=1, gravity=(0, 10)
    )


def test_it_goes_as_one_struct_and_comes_back_changed(build, state):
    step = build(STATE + STEP).step
    x = state["x"]
    step(state, items=1)
    step(state, items=1)
    assert (list(x), state["time"]) == ([0, 0, 0], 1)
    state.pull()
    assert (list(x), state["time"], list(state["gravity"])) == ([20, 40, 60], 2, [0, 10])


def test_its_struct_can_be_generated(build, state):
    state["time"] = 1.0
    build(STEP, types={"State": state}).step(state, items=1)
    assert (list(state.pull()["x"]), state["time"]) == ([10, 20, 30], 1.5)
    assert "double time;" in ag.declaration("State", state, "cuda")


def test_fields_are_pushed_and_pulled_alone_and_may_change_size(build, state):
    step = build(STATE + STEP).step
    step(state, items=1)
    state["v"][:] = 100
    state["n"] = 1  # This must not undo the kernel's `time`, nor push `v`.
    step(state, items=1)
    assert (state.pull("time")["time"], list(state["x"])) == (2, [0, 0, 0])
    assert list(state.pull("x")["x"]) == [20, 20, 30]
    state.push("v")
    state["x"] = np.ones(5, "f4")
    step(state, items=1)
    assert list(state.pull()["x"]) == [1001, 1, 1, 1, 1]


def test_the_devices_values_carry_over_to_another_layout_and_to_a_value(build, state):
    other = "typedef struct { float *v, *x; double time; long n; double gravity[2]; } State;"
    by_value = build(other + "KERNEL void k(State s) { s.x[0] += s.time; }").k
    by_value(state, items=1)
    build(STATE + STEP).step(state, items=1)
    by_value(state, items=1)
    build(other + STEP).step(state, items=1)
    by_value(state, items=1)
    assert (list(state.pull()["x"]), state["time"]) == ([24.5, 40, 60], 2)


def test_a_pull_follows_swapped_pointers_and_repacks_records(gpu, build):
    kernel = build("""typedef struct { double mass; char id; } Body; typedef struct { int *a, *b; Body *bodies; int *none; float2 z; } S;
        KERNEL void k(GLOBAL S *s) { GLOBAL int *t = s->a; s->a = s->b; s->b = t; s->bodies[1].mass += s->bodies[1].id + !s->none; s->z.y++; }""").k
    bodies = np.array([(1, 7, 2), (3, 8, 4)], [("id", "i1"), ("spare", "i2"), ("mass", "f8")])
    mirror = gpu.mirror(
        a=np.array([1], "i4"), b=np.array([2], "i4"), bodies=bodies, none=None, z=1 + 2j
    )
    kernel(mirror, items=1)
    mirror.pull()
    assert (mirror["a"], mirror["b"], mirror["z"], bodies.tolist()) == (
        2,
        1,
        1 + 3j,
        [(1, 7, 2), (3, 8, 8)],
    )


def test_what_does_not_fit_is_refused_and_changes_nothing(gpu, state):
    step = gpu.build(STATE + STEP.replace("KERNEL", "kernel").replace("GLOBAL", "global")).step
    with pytest.raises(ag.ArgumentError, match="'time' is missing"):
        step(gpu.mirror(n=1), items=1)
    step(state, items=1)
    for name, value, message in [
        ("n", 0.5, "State.n expects int32"),
        ("x", np.zeros(3), "a buffer of f64"),
        ("dt", 1, "its fields are: x, v"),
    ]:
        with pytest.raises(ag.Error, match=message):
            state[name] = value
    step(state, items=1)
    assert (list(state.pull()["x"]), state["n"]) == ([20, 40, 60], 3)


@pytest.mark.filterwarnings("error")
def test_pushes_and_pulls_follow_a_graphs_replays(gpu, build, state):
    graph = gpu.new_graph()
    build(STATE + STEP).step(state, items=1, queue=graph.queue)
    for count in 1, 2, 3:
        state["n"] = 1
        graph.replay()
        assert (state.pull()["time"], state["x"][0]) == (1 + count / 2, 10 * count)


def test_a_graph_that_has_it_by_value_sees_pushed_arrays_or_warns(gpu, build, state):
    graph = gpu.new_graph()
    program = build(STATE + STEP + "KERNEL void k(State s) { s.x[0] += s.time; }")
    program.k(state, items=1, queue=graph.queue)
    state["x"] = np.full(3, 10, "f4")
    graph.replay()
    assert list(state.pull()["x"]) == [11, 10, 10]
    with pytest.warns(ag.UsageWarning, match="won't see the new time"):
        state["time"] = 2
    with pytest.warns(ag.UsageWarning, match="another layout"):
        program.step(state, items=1)
    program.k(state, items=1, queue=graph.queue)
    with pytest.warns(ag.UsageWarning, match="may change a mirror"):
        program.step(state, items=1, queue=graph.queue)


def test_a_layout_that_only_reads_loses_nothing(gpu, build):
    state, out = gpu.mirror(x=np.zeros(1), dt=0.1), np.zeros(1)
    program = build("""typedef struct { double *x; float dt; } Own;
        typedef struct { const double *x; double dt; } View;
        KERNEL void write(Own s) { s.x[0] = 7; }
        KERNEL void read(View s, GLOBAL double *out) { *out = s.dt; }""")
    program.write(state, items=1)
    program.read(state, out, items=1)
    assert (state.pull()["x"][0], out[0]) == (7, 0.1)


def test_pointers_that_a_kernel_changed_carry_over_or_warn(gpu, build):
    a, b = (gpu.array([n, 9.0], addressable=True) for n in (1, 2))
    state, out = gpu.mirror(a=a, b=b), np.zeros(1)
    program = build("""typedef struct { double *a, *b; } Own; typedef struct { double *b, *a; } View;
        KERNEL void swap(GLOBAL Own *s) { GLOBAL double *a = s->a; s->a = s->b; s->b = a; }
        KERNEL void advance(GLOBAL Own *s) { s->a++; }
        KERNEL void read(View s, GLOBAL double *out) { *out = s.a[0]; }""")
    program.swap(state, items=1)
    program.read(state, out, items=1)
    assert out[0] == 2
    assert state.pull()["a"] is b
    program.swap(state, items=1)
    state["b"] = gpu.zeros(1, "f8", addressable=True)
    assert state.pull()["a"] is a
    program.advance(state, items=1)
    with pytest.warns(ag.UsageWarning, match="has changed the pointer Own.a"):
        program.read(state, out, items=1)


def test_a_pull_follows_a_const_pointer_that_was_swapped(gpu, build):
    state = gpu.mirror(now=np.zeros(1), next=np.zeros(1))
    build("""typedef struct { const double *now; double *next; } Grids;
        KERNEL void step(GLOBAL Grids *s) {
            GLOBAL double *old = (GLOBAL double *)s->now;
            *s->next = *old + 1, s->now = s->next, s->next = old; }""").step(state, items=1)
    assert (state.pull()["now"][0], state["next"][0]) == (1, 0)
