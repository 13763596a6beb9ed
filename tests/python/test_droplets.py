import runpy

import numpy as np
from numpy.testing import assert_allclose


def all_pairs(particles, side):
    """The example's forces, without its cells."""
    apart = particles["position"][None].astype("f8") - particles["position"][:, None]
    apart -= side * np.round(apart / side)
    distance = np.hypot(apart[..., 0], apart[..., 1])
    sign = np.where(particles["kind"][None] == particles["kind"][:, None], 1, -1)
    pull = np.interp(distance, [0, 0.45], [-12, 0]) + sign * np.interp(
        distance, [0.45, 0.725, 1], [0, 1, 0]
    )
    return (apart * (pull / np.where(distance, distance, 1))[..., None]).sum(axis=1)


def test_the_droplets_cell_lists_find_every_force_and_the_picture_each_particle(gpu, root):
    example = runpy.run_path(root / "examples/droplets/droplets.py")
    world = example["World"](gpu, 300)
    for _ in range(20):
        world.step()
    forces = world.forces().get()
    particles = world.particles.get()
    assert_allclose(forces, all_pairs(particles, world.side), atol=1e-3)
    assert np.abs(forces).max() > 1
    x, y = (particles["position"] * np.float32(example["PIXELS"] / world.side)).astype(int).T
    colours = world.draw()[y, x]
    assert (colours == example["COLOURS"][particles["kind"]]).all(axis=1).mean() > 0.95
