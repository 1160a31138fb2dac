#!/usr/bin/python3
"""Runs CalculiX on a skewed bar of quadratic bricks. The answers are those of its .dat file.

The first step writes displacements for the tip alone. The second writes all, and the third removes the tip's brick.
"""
import itertools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy

HERE = Path(__file__).resolve().parent
CORNERS = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)]
EDGES = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7)]
BRICK = CORNERS + [tuple((a + b) // 2 for a, b in zip(CORNERS[i], CORNERS[j])) for i, j in EDGES]
SKEW = numpy.array([[1, .2, .1], [.05, .6, .15], [-.1, .1, .4]])
# A strain with no symmetry, which is the same everywhere, so that nodes have the integration points' stress.
STRAIN = numpy.array([[3, 1, -2], [4, -1, 6], [.5, -3, 2]]) * 1e-3

bricks = [[(x + 2 * i, y, z) for x, y, z in BRICK] for i in range(2)]
numbers = {place: 1000 - 7 * i for i, place in enumerate(sorted(set(itertools.chain(*bricks))))}
deck = ["*NODE, NSET=ALL"] + [f"{n}, " + ", ".join(f"{x:.4f}" for x in SKEW @ place) for place, n in numbers.items()]
for i, brick in enumerate(bricks):
    row = [str(i + 1)] + [str(numbers[place]) for place in brick]
    deck += [f"*ELEMENT, TYPE=C3D20, ELSET=E{i + 1}", ", ".join(row[:16]) + ",", ", ".join(row[16:])]
deck += ["*ELSET, ELSET=BOTH", "E1, E2", "*NSET, NSET=TIP"] + [f"{numbers[place]}," for place in bricks[1]]
deck += ["*MATERIAL, NAME=STEEL", "*ELASTIC", "210000, 0.3", "*SOLID SECTION, ELSET=BOTH, MATERIAL=STEEL"]
deck += ["*STEP", "*STATIC", "*BOUNDARY"]
deck += [f"{n}, {axis + 1}, {axis + 1}, {u:.6e}" for place, n in numbers.items()
         for axis, u in enumerate(STRAIN @ SKEW @ place)]
deck += ["*NODE FILE, NSET=TIP", "U", "*EL FILE", "S", "*NODE PRINT, NSET=TIP", "U", "*EL PRINT, ELSET=E1", "S"]
deck += ["*END STEP", "*STEP", "*STATIC", "*NODE FILE", "U", "*END STEP"]
deck += ["*STEP, NLGEOM", "*STATIC", "*MODEL CHANGE, TYPE=ELEMENT, REMOVE", "E2", "*END STEP"]

with tempfile.TemporaryDirectory() as scratch:
    Path(scratch, "bar.inp").write_text("\n".join(deck) + "\n")
    subprocess.run(["ccx", "bar"], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    shutil.copy(Path(scratch, "bar.frd"), HERE)
    tables = re.split(r"\n [a-z].*\n", Path(scratch, "bar.dat").read_text())

moves, stresses = (numpy.loadtxt(table.splitlines()) for table in tables[1:3])
columns = dict(zip(["DISP.x", "DISP.y", "DISP.z"], moves.T[1:]))
columns.update(zip([f"STRESS.{part}" for part in ("xx", "yy", "zz", "xy", "xz", "yz")], stresses.T[2:]))
(HERE / "bar.txt").write_text("".join(f"* {name} {c.min():.6g} {c.max():.6g}\n" for name, c in columns.items()))
(HERE / "nodes.txt").write_text("".join(f"{row[0]:.0f} {row[1]:.6g} {row[2]:.6g} {row[3]:.6g}\n" for row in moves))
