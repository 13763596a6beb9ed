"""mypy checks this in scripts/lint: what indexing and operators give keeps its type."""

import anygpu as ag


def sliced(array: ag.Array) -> ag.Array:
    return array[1:]  # In strict mode, it is an error to return Any.


def chosen(bodies: ag.Array) -> ag.Array:
    return bodies[bodies["mass"] > 0]


def computed(bodies: ag.Array) -> ag.Array:
    return 2 * -bodies["position"][:, 0] + bodies["mass"][::2].T
