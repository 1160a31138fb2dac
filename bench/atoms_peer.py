"""atoms_peer.py JOB FILE: does a job of bench/particles with MDAnalysis, and prints its answer.

The seconds that it took once MDAnalysis was imported go to the standard error.
"""
import sys
import time

import MDAnalysis as mda
from MDAnalysis.coordinates.core import reader


def read(path: str) -> int:
    return sum(1 for _ in reader(path))


def bonds(path: str) -> int:
    atoms = mda.Universe(path).atoms
    atoms.guess_bonds()
    return len(atoms.bonds)


def within(path: str) -> int:
    """`around` leaves out the group itself."""
    universe = mda.Universe(path)
    group = universe.atoms[:len(universe.atoms) // 20]
    return len(group) + len(universe.select_atoms("around 3 group near", near=group))


if __name__ == "__main__":
    start = time.perf_counter()
    print({"read": read, "bonds": bonds, "within": within}[sys.argv[1]](sys.argv[2]))
    print(f"{time.perf_counter() - start:.3f}", file=sys.stderr)
