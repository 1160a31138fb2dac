"""LAMMPS dumps the same atoms in every mix of columns, held to the values that it prints in full."""
import itertools
import os
import subprocess
import sys

import numpy

sys.path.append("..")
from script_answers import Answers  # noqa: E402

START = """
units lj
dimension {dimension}
region box prism -1.3 2.9 0.7 4.4 {rest}
create_box 2 box
mass * 1
create_atoms 1 random 3 71 NULL
create_atoms 2 random 2 72 NULL
pair_style soft 1.2
pair_coeff * * 20
velocity all create 9 73
fix move all nve
{flat}
compute d all displace/atom
compute pair all property/atom vx vy
compute six all property/atom vx vy vz fx fy fz
fix current all ave/atom 1 1 1 c_d[4] c_pair[1] c_six[1]
thermo_style custom step
run 900
"""
TRUTH = "x y z xu yu zu ix iy iz vx vy vz c_d[4]"
EDGES = numpy.array([[4.2, 0, 0], [0.9, 3.7, 0], [-0.6, 1.1, 3.9]])
STYLES = ("", "s", "u", "su")
answers = Answers()


def dump(name, column_sets, **start):
    """Each set of columns is a step. Gives LAMMPS's own values at each."""
    deck = START.format(**start)
    for i, columns in enumerate(column_sets):
        again = "append yes" if i else "append no"
        deck += f"run 7\nwrite_dump all custom {name} id {columns} modify {again}\n"
        deck += f"write_dump all custom truth id {TRUTH} modify sort id header no format float %.12g {again}\n"
    subprocess.run(["lmp", "-log", "none", "-screen", "none"], input=deck, text=True, check=True)
    truth = numpy.loadtxt("truth")[:, 1:].reshape(len(column_sets), 5, -1)
    os.remove("truth")
    assert numpy.abs(truth[0, :, 6:6 + start["dimension"]]).max(0).all(), "every wall must have been crossed"
    return truth


def mixes(name, axes, **start):
    chosen = list(itertools.product(STYLES, repeat=len(axes)))
    sets = [" ".join(f"{axis}{style} i{axis}" for axis, style in zip(axes, mix)) for mix in chosen]
    for step, (mix, truth) in enumerate(zip(chosen, dump(name, sets, **start))):
        applied = [style.endswith("u") for style in mix] + [False] * (3 - len(axes))
        answers.particles(name, step, "p.points, [p unwrap= true].points",
                          [truth[:, :3] + (truth[:, 6:9] * applied) @ EDGES, truth[:, 3:6]], 2e-4)


SOLID = {"dimension": 3, "rest": "-2.1 1.8 0.9 -0.6 1.1", "flat": ""}
mixes("mixes.dump", "xyz", **SOLID)
mixes("flat.dump", "xy", dimension=2, rest="-0.5 0.5 0.9 0 0", flat="set group all z 0\nfix flat all enforce2d")

# Unwrapped columns in place of flags.
SETS = ["x y z xu yu zu", "xs ys zs xsu ysu zsu", "x ys z xu ysu iz", "x y z xsu iy zu"]
for step, truth in enumerate(dump("images.dump", SETS, **SOLID)):
    answers.particles("images.dump", step, "[p values: 'image'], [p unwrap= true].points",
                      [truth[:, 6:9], truth[:, 3:6]], 2e-4)

truth = dump("vectors.dump", ["x y z c_d[*] c_pair[*] c_six[*]"], **SOLID)[0]
answers.particles("vectors.dump", 0, "[p values: 'c_pair']", truth[:, 9:11], 1e-4)
answers.particles("vectors.dump", 0, "[p values: 'c_six']", truth[:, 9:12], 1e-4)
answers.particles("vectors.dump", 0, ", ".join(f"length([p value_of: ('c_d', {i})])" for i in range(1, 6)),
                  truth[:, 12], 2e-4)
