"""usage: droplets.py [PICTURE.png [PARTICLES [STEPS]]]

Two kinds of particle start as an even mixture. Each draws its own kind near, and all keep their
distance, so they separate into droplets like oil and water. The particles are one array of records.

A particle only feels those within its reach. So each step sorts the records by the square cell that
they are in, and the kernel looks at nine cells and not at every other particle."""

import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import anygpu as ag

PARTICLE = np.dtype([("position", "f4", 2), ("velocity", "f4", 2), ("cell", "i4"), ("kind", "i4")])
PER_CELL = 5  # on average. A cell is 1 wide, which is the particles' reach.
DT = 0.04
PIXELS = 640
COLOURS = np.array([(255, 176, 59), (64, 160, 255)], "u1")

SOURCE = """
/* Along the line to the other particle. Above 0 it attracts. */
float pull(float distance, bool is_same_kind) {
    const float core = 0.45f;
    if (distance < core)
        return 12 * (distance / core - 1);
    return (is_same_kind ? 1.0f : -1.0f) * (1 - fabs(2 * distance - 1 - core) / (1 - core));
}

/* `starts` has the index of each cell's first particle. The world wraps round at its edges. */
kernel void feel(global const Particle *all, global const long *starts, int side, global float2 *forces) {
    Particle self = all[get_global_id(0)];
    float2 force = 0;
    for (int near = 0; near < 9; near++) {
        int x = (self.cell % side + near % 3 - 1 + side) % side;
        int y = (self.cell / side + near / 3 - 1 + side) % side;
        for (long at = starts[y * side + x]; at < starts[y * side + x + 1]; at++) {
            float2 apart = vload2(0, all[at].position) - vload2(0, self.position);
            apart -= side * round(apart / side);
            float distance = length(apart);
            if (distance > 0 && distance < 1)
                force += apart / distance * pull(distance, all[at].kind == self.kind);
        }
    }
    forces[get_global_id(0)] = force;
}
"""


class World:
    def __init__(self, gpu: ag.Context, count: int) -> None:
        self.side = max(round((count / PER_CELL) ** 0.5), 3)
        self.particles = gpu.zeros(count, PARTICLE)
        self.particles["kind"][::2] = 1
        ag.fill_uniform(self.particles["position"], 0, self.side, seed=1)
        self._cells = gpu.arange(self.side**2 + 1, dtype="i4")
        self._feel = gpu.build(SOURCE, types={"Particle": PARTICLE}).feel

    def forces(self) -> ag.Array:
        """It puts the particles in the order of their cells."""
        particles = self.particles
        squares = particles["position"].astype("i4") % self.side
        particles["cell"] = squares[:, 1] * self.side + squares[:, 0]
        ag.sort(particles, field="cell", in_place=True, key_bits=(self.side**2).bit_length())
        starts = ag.search(particles["cell"], self._cells)
        forces: ag.Array = particles.context.empty((len(particles), 2), "f4")
        self._feel(particles, starts, self.side, forces, items=len(particles))
        return forces

    def step(self) -> None:
        forces = self.forces()
        position, velocity = self.particles["position"], self.particles["velocity"]
        velocity[...] = 0.98 * velocity + DT * forces
        position[...] = (position + DT * velocity) % self.side

    def draw(self) -> NDArray[np.uint8]:
        """Each particle is a disc. Indexing by arrays puts all its pixels in place at once."""
        gpu, scale = self.particles.context, PIXELS / self.side
        radius = max(0.17 * scale, 0.5)
        across, down = np.mgrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
        disc = gpu.array(np.stack([across, down], axis=-1)[across**2 + down**2 <= radius**2], "i4")
        picture = gpu.full((PIXELS, PIXELS, 3), (12, 14, 24), "u1")
        for kind, colour in enumerate(COLOURS):
            centres = self.particles[self.particles["kind"] == kind]["position"] * scale
            pixels = (centres.astype("i4")[:, None] + disc) % PIXELS
            picture[pixels[..., 1], pixels[..., 0]] = colour
        image: NDArray[np.uint8] = picture.get()
        return image


def write_png(path: Path, image: NDArray[np.uint8]) -> None:
    def chunk(name: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 2, 0, 0, 0)  # 8 bits of RGB
    rows = b"".join(b"\0" + row.tobytes() for row in image)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def main(path: str = "droplets.png", count: str = "10000", steps: str = "600") -> None:
    world = World(ag.Context(), int(count))
    for _ in range(int(steps)):
        world.step()
    write_png(Path(path), world.draw())
    speed = np.abs(world.particles["velocity"].view("c8")).mean()
    print(f"{path}: {count} particles after {steps} steps, at a mean speed of {speed:.3f}")


if __name__ == "__main__":
    if len(sys.argv) > 4 or not all(number.isdigit() and int(number) for number in sys.argv[2:]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
