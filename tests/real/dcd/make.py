"""MDAnalysis writes DCD files, and CHARMM's other layouts are written here. All are held to MDAnalysis's reader."""
import struct
import sys

import numpy

sys.path.append("..")
from script_answers import Answers, waters, write_run  # noqa: E402

answers = Answers()
write_run(waters(5, 4), "waters.dcd", 3, dt=2.5)
universe = answers.read_by_mdanalysis("waters.dcd", 1e-4)
answers.particles("waters.dcd", 0, "p.times", [step.time for step in universe.trajectory], 1e-3)

# Boxes that are filled with atoms, and have their corner at the origin, their middle there, or neither.
chance = numpy.random.default_rng(14)
for name, shift, tolerance in (("corner.dcd", 0, 0), ("centred.dcd", -0.5, 1e-4),
                               ("elsewhere.dcd", [0.2, -3, 0.7], 0.5)):
    universe = waters(40, 4)
    edges = universe.trajectory.ts.triclinic_dimensions
    universe.atoms.positions = (chance.uniform(size=(120, 3)) + shift) @ edges
    write_run(universe, name, 1)
    answers.particles(name, 0, "p.cell_origin", (numpy.zeros(3) + shift) @ edges, tolerance)

# Five atoms, of which two are fixed, with the angles in degrees.
FREE = [0, 2, 3]
for name, order in (("little_endian.dcd", "<"), ("big_endian.dcd", ">")):
    records = [("4s9if10i", b"CORD", 2, 0, 1, 2, 0, 0, 0, 0, 2, 1, 1, *[0] * 8, 24), ("i80s", 1, b"*".ljust(80)),
               ("i", 5), ("3i", *[atom + 1 for atom in FREE])]
    for count in (5, len(FREE)):
        records.append(("6d", 21 + count, 71, 23, 104, 88, 25))
        records += [(f"{count}f", *chance.uniform(0, 20, count)) for _ in "xyz"]
    with open(name, "wb") as file:
        for form, *values in records:
            mark = struct.pack(order + "i", struct.calcsize(order + form))
            file.write(mark + struct.pack(order + form, *values) + mark)
    answers.read_by_mdanalysis(name, 1e-4)
