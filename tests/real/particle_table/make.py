"""pandas writes a table of particles, by time and by particle."""
import sys

import numpy
import pandas

sys.path.append("..")
from script_answers import Answers  # noqa: E402

chance = numpy.random.default_rng(11)
COLUMNS = ["x", "y", "z", "vx", "vy", "vz", "rz"]
table = pandas.DataFrame(chance.normal(0, 30, (12, 7)), columns=COLUMNS)
table.insert(0, "id", [40, 7, 1900, 23] * 3)
table.insert(0, "time", numpy.repeat([0, 0.25, 1.5], 4))
table.to_csv("by_time.csv", index=False)
table.sort_values(["id", "time"]).to_csv("by_particle.csv", index=False, sep=";", decimal=",")
table.drop(columns="z").to_csv("flat.csv")

answers = Answers()
for step, (_, rows) in enumerate(table.sort_values("id").groupby("time")):
    for name in ("by_time.csv", "by_particle.csv"):
        answers.particles(name, step, "p.points, [p values: 'velocity']", [rows[COLUMNS[:3]], rows[COLUMNS[3:6]]], 1e-4)
    answers.particles("flat.csv", step, "p.points", rows[COLUMNS[:3]] * [1, 1, 0], 1e-4)
