"""atoms_data.py FILE ATOMS STEPS: writes a box of water for bench/particles, in the format that FILE's name says.

The molecules lie anyhow and are listed in no order, as after a long run. MDAnalysis writes all but the LAMMPS dump.
"""
import sys
import warnings

import MDAnalysis as mda
import numpy as np
from numpy.typing import NDArray

SPACING = 3.104  # angstroms between molecules, at 1 g/cm3
CHUNK = 1 << 18


def side_of(molecules: int) -> int:
    return int(np.ceil(molecules ** (1 / 3)))


def water(first: int, count: int, molecules: int, random: np.random.Generator) -> NDArray[np.float32]:
    """The positions of some of the molecules' atoms, wrapped into the box."""
    side = side_of(molecules)
    sites = np.arange(first, first + count) * 2_654_435_761 % molecules  # a prime, so this is a permutation
    oxygen = (np.stack(np.unravel_index(sites, (side,) * 3), 1) + random.uniform(0.4, 0.6, (count, 3))) * SPACING
    along, across = random.standard_normal((2, count, 3), dtype=np.float32)
    across = np.cross(along, across)
    along *= 0.586 / np.linalg.norm(along, axis=1, keepdims=True)
    across *= 0.757 / np.linalg.norm(across, axis=1, keepdims=True)
    atoms = np.stack([oxygen, oxygen + along + across, oxygen + along - across], 1).reshape(-1, 3)
    return np.asarray(atoms % (side * SPACING), np.float32)


def digits(numbers: NDArray[np.int64], width: int, decimals: int, end: str) -> NDArray[np.uint8]:
    """A row of letters for each number, with zero bytes where it is shorter than `width`."""
    letters = np.zeros((width + 1, len(numbers)), np.uint8)
    letters[width] = ord(end)
    rest = numbers.astype(np.uint32)
    for place in range(width):
        if decimals and place == decimals:
            letters[width - 1 - place] = ord(".")
            continue
        is_shown = (rest > 0) | (place <= (decimals + 1 if decimals else 0))
        above = (rest // 10).astype(np.uint32)
        letters[width - 1 - place] = (rest - 10 * above + ord("0")) * is_shown
        rest = above
    return letters


def write_dump(path: str, molecules: int, steps: int, random: np.random.Generator) -> None:
    atoms = 3 * molecules
    with open(path, "wb") as file:
        for step in range(steps):
            box = f"0 {side_of(molecules) * SPACING}\n" * 3
            file.write(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{atoms}\nITEM: BOX BOUNDS pp pp pp\n{box}"
                       "ITEM: ATOMS id type x y z\n".encode())
            for first in range(0, molecules, CHUNK):
                points = (water(first, min(CHUNK, molecules - first), molecules, random) * 1000).astype(np.int64)
                rows = np.arange(3 * first, 3 * first + len(points))
                columns = [digits(rows * 1_000_000_007 % atoms + 1, 9, 0, " "),
                           digits(np.minimum(rows % 3, 1) + 1, 1, 0, " ")]
                columns += [digits(points[:, axis], 8, 3, "  \n"[axis]) for axis in range(3)]
                file.write(np.concatenate(columns).T.tobytes().replace(b"\0", b""))


def write_with_mdanalysis(path: str, molecules: int, steps: int, random: np.random.Generator) -> None:
    if path.endswith((".dcd", ".xtc")):
        universe = mda.Universe.empty(3 * molecules, trajectory=True)
    else:
        universe = mda.Universe.empty(3 * molecules, molecules, atom_resindex=np.arange(3 * molecules) // 3,
                                      residue_segindex=np.zeros(molecules, int), trajectory=True)
        universe.add_TopologyAttr("names", ["OW", "HW1", "HW2"] * molecules)
        universe.add_TopologyAttr("elements", ["O", "H", "H"] * molecules)
        universe.add_TopologyAttr("resnames", ["SOL"] * molecules)
        universe.add_TopologyAttr("resids", np.arange(molecules) + 1)
    universe.dimensions = [side_of(molecules) * SPACING] * 3 + [90] * 3
    now = universe.trajectory.ts
    for first in range(0, molecules, CHUNK):
        now.positions[3 * first:3 * (first + CHUNK)] = water(first, min(CHUNK, molecules - first), molecules, random)
    with mda.Writer(path, 3 * molecules) as writer:
        for step in range(steps):
            now.frame = step
            writer.write(universe.atoms)
            now.positions += random.uniform(-0.02, 0.02, 3).astype(np.float32)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of the attributes that a format has room for, and water lacks
    write = write_dump if sys.argv[1].endswith(".dump") else write_with_mdanalysis
    write(sys.argv[1], -(-int(sys.argv[2]) // 3), int(sys.argv[3]), np.random.default_rng(1))
