"""Graphs, host memory, addresses, bundles, copies that don't wait, and waits that Ctrl-C ends."""

import gc
import signal
import subprocess
import sys

import numpy as np
import pytest

import anygpu as ag

ADD = "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }"


def test_a_graph_replays_launches_algorithms_and_copies(gpu):
    add, graph = gpu.build(ADD).add, gpu.new_graph()
    given, found, x = gpu.pinned(2, "i4"), gpu.pinned(2, "i4"), gpu.zeros(2, "i4")
    x.set(given, queue=graph.queue, wait=False)
    add(x, 10, items=2, queue=graph.queue)
    ag.map("x[i] *= two[0]", x=x, two=gpu.array([2], "i4"), queue=graph.queue)
    add(x[::-1], 1, items=1, queue=graph.queue)
    x.get(out=found, queue=graph.queue, wait=False)
    assert x.tolist() == [0, 0]
    for first in 1, 5:
        given[:] = first, 0
        graph.replay()
        gpu.wait()
        assert found.tolist() == [2 * first + 20, 21]
    steps = len(graph)
    graph.seek(1)
    add(x, 100, items=2, queue=graph.queue)
    del given, x
    gc.collect()
    graph.replay()
    gpu.wait()
    assert (found.tolist(), len(graph)) == ([210, 201], steps)


def test_a_graph_refuses_what_would_wait(gpu):
    add, graph, x = gpu.build(ADD).add, gpu.new_graph(), gpu.zeros(2, "i4")
    with pytest.raises(ag.InvalidError, match="wait=False"):
        x.get(queue=graph.queue)
    with pytest.raises(ag.ArgumentError, match="a graph can't copy back"):
        add(np.zeros(1, "i4"), 1, items=1, queue=graph.queue)
    with pytest.raises(IndexError, match="0 steps"):
        graph.seek(1)


def test_copies_need_not_wait(gpu):
    queue, x = gpu.new_queue(), gpu.zeros((2, 2), "i4")
    out = gpu.pinned((2, 2), "i4")
    x.set(np.arange(4).reshape(2, 2), queue=queue, wait=False)
    assert x.T.get(out=out, queue=queue, wait=False) is out
    queue.record().wait()
    assert out.tolist() == [[0, 2], [1, 3]]
    gaps = np.zeros((2, 4), "i4")
    x.get(out=gaps[:, ::2])
    assert gaps.tolist() == [[0, 0, 1, 0], [2, 0, 3, 0]]


def test_ctrl_c_ends_each_kind_of_wait_and_the_program_while_the_kernel_runs(gpu):
    script = """if True:
        import signal, sys, anygpu as ag, pytest
        gpu = ag.Context(sys.argv[1])
        spin = gpu.build("kernel void spin(global uint *x, long n) { uint a = *x; while (n--) a = a * a + 7; *x = a; }").spin
        x = gpu.array([1], "u4")
        spin(x, 1, items=1)
        gpu.wait()
        spin(x, 10**9 if gpu.device.type == "gpu" else 10**13, items=1)
        end = gpu.queue.record()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for wait in x.get, gpu.wait, gpu.queue.wait, end.wait, lambda: x.set([2]), lambda: x[0]:
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.03)
                wait()
        print(end.is_complete, flush=True)
        raise KeyboardInterrupt
    """
    command = [sys.executable, "-c", script, str(gpu.device)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (done.stdout, done.returncode) == ("False\n", -signal.SIGINT), done.stderr


def test_kernels_and_the_host_share_host_memory(gpu):
    if not gpu.device.has_host_buffers:
        pytest.skip("the device has no host buffers")
    array, host = gpu.empty_on_host(2, "i4")
    host[:] = 1, 2
    gpu.build(ADD).add(array, 10, items=2)
    del array
    gpu.wait()
    assert host.tolist() == [11, 12]


def test_an_address_leads_back_to_its_array(gpu):
    array = gpu.array([1, 2, 3, 4], "i4")
    tail = gpu.array_at(array.address + 4, 3, "i4")
    tail[::-1] = array[:3]
    assert array.tolist() == [1, 3, 2, 1]
    with pytest.raises(ag.Error):
        gpu.array_at(array.address + 4, 4, "i4")


def test_a_device_tells_what_fits(gpu):
    add = gpu.build(ADD).add
    assert add.occupancy(add.best_group()) >= 1
    assert add.occupancy(add.max_group_items + 1) == 0
    assert 0 < gpu.free_bytes() <= gpu.device.memory_bytes
    assert gpu.device.max_constant_bytes >= 1 << 16


def test_a_bundle_runs_from_its_bytes_or_its_file(gpu, tmp_path, monkeypatch):
    monkeypatch.setenv("ANYGPU_DEVICE", str(gpu.device))
    pair = np.dtype([("a", "i4"), ("b", "f4")])
    source = "kernel void k(global Pair *p) { p->b += STEP * p->a; }"
    bundle = ag.build_bundle(source, with_source=False, types={"Pair": pair}, defines={"STEP": 3})
    (tmp_path / "k.agb").write_bytes(bundle)
    pairs = np.array([(2, 0.5)], pair)
    gpu.load(bundle).k(pairs, items=1)
    ag.Context(gpu.device, bundle=tmp_path / "k.agb").load(tmp_path / "k.agb").k(pairs, items=1)
    assert pairs["b"] == 12.5
    for attempt in gpu.load, lambda damaged: ag.Context(gpu.device, bundle=damaged):
        with pytest.raises(ag.FileError):
            attempt(bundle[:-1])


@pytest.mark.parametrize("host", [np.ones(2), np.ones((2, 2), "f4")[:, 0], np.ones((), "f4")])
def test_a_recorded_write_that_keeps_a_copy_warns(gpu, host):
    with pytest.warns(ag.UsageWarning, match="replays won't see"):
        gpu.zeros(2, "f4").set(host, queue=gpu.new_graph().queue, wait=False)
