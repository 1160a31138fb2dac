"""ASE writes a solid, a slab, a wire and a molecule, held to its own reader and its shortest distances."""
import sys

import ase
import ase.io
import numpy

sys.path.append("..")
from script_answers import Answers  # noqa: E402

chance = numpy.random.default_rng(5)
CELL = numpy.array([[9.1, 0.4, -0.7], [1.3, 8.2, 0.9], [-0.8, 0.6, 10.3]])
answers = Answers()
frames = []
for periodic, present in (("111", "111"), ("110", "110"), ("101", "101"), ("001", "001"), ("010", "111")):
    fractions = numpy.array([[0.05, 0.1, 0.08], [0.9, 0.93, 0.88], *chance.uniform(size=(4, 3))])
    atoms = ase.Atoms("CuOHFeNCl", fractions @ CELL, pbc=[flag == "1" for flag in periodic],
                      cell=CELL * numpy.array([int(flag) for flag in present])[:, None])
    atoms.set_momenta(chance.normal(size=(6, 3)))
    atoms.set_initial_charges(chance.normal(size=6))
    frames.append(atoms)
ase.io.write("cells.extxyz", frames)
ase.io.write("plain.xyz", frames[:2], format="xyz")

for step, atoms in enumerate(ase.io.read("cells.extxyz", ":")):
    for question, values in (("p.points", atoms.positions), ("p.cell", atoms.cell.cellpar()),
                             ("[p distance: (1, 2)]", atoms.get_distance(0, 1, mic=True)),
                             ("[p values: 'momenta']", atoms.get_momenta()),
                             ("[p values: 'initial_charges']", atoms.get_initial_charges()),
                             ("[p values: 'element']", atoms.get_chemical_symbols())):
        answers.particles("cells.extxyz", step, question, values, 1e-4)
for step, atoms in enumerate(ase.io.read("plain.xyz", ":")):
    answers.particles("plain.xyz", step, "p.points", atoms.positions, 1e-5)
