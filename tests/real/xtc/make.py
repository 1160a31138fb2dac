"""MDAnalysis writes XTC files that need each part of the packing, held to its reader."""
import pathlib
import sys

import numpy

sys.path.append("..")
from script_answers import Answers, waters, write_run  # noqa: E402

answers = Answers()


def add(name, universe, steps, tolerance, **options):
    write_run(universe, name, steps, **options)
    read = answers.read_by_mdanalysis(name, tolerance)
    answers.particles(name, 0, "p.times", [step.time for step in read.trajectory], 1e-6)
    for index in pathlib.Path().glob(".*_offsets.*"):
        index.unlink()


add("nine.xtc", waters(3, 5), 2, 1e-5)  # too few atoms to be packed
add("waters.xtc", waters(60, 6), 2, 1e-4)  # runs of small steps, with the first two atoms swapped
chain = waters(60, 7)  # long runs, whose steps grow and shrink
steps = numpy.random.default_rng(8).normal(size=(180, 3)) * (0.05 + 3 * numpy.sin(numpy.arange(180) / 19)[:, None] ** 4)
chain.atoms.positions = numpy.cumsum(steps, 0) - 20
add("chain.xtc", chain, 1, 1e-4)
add("fine.xtc", waters(10, 9, side=90), 1, 2e-5, precision=6)  # three numbers that share more than 64 bits
add("spread.xtc", waters(10, 10, side=400), 1, 1e-4, precision=6)  # ranges too large to share their bits
