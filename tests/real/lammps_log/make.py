"""LAMMPS's logs and averages, held to what `print` and `fix print` write apart of the same runs."""
import os
import subprocess
import sys

import numpy as np

sys.path.append("..")
from table_answers import Answers  # noqa: E402


def run(deck, log):
    subprocess.run(["lmp", "-in", deck, "-log", log, "-screen", "none"], check=True)
    apart = np.loadtxt("apart.txt")
    os.remove("apart.txt")
    return apart


answers = Answers()
rows = np.array(list({row[0]: row for row in run("in.lj", "runs.log")}.values()))
fifth = rows[::5]
answers.times("runs.log", fifth[:, 0])
# The style `multi` prints four decimals, from step 40 on.
for name, column in ("Temp", 1), ("PotEng", 2):
    answers.column("runs.log", name, np.where(fifth[:, 0] >= 40, fifth[:, column].round(4), fifth[:, column]))
answers.column("runs.log", "Pxy", np.where((fifth[:, 0] >= 20) & (fifth[:, 0] <= 40), fifth[:, 6], np.nan))
answers.times("mean.txt", fifth[1:, 0])
answers.column("mean.txt", "v_temp", rows[1:, 1].reshape(-1, 5).mean(axis=1))
answers.column("mean.txt", "v_pe", rows[1:, 2].reshape(-1, 5).mean(axis=1))
answers.times("stress.txt", fifth[:, 0])
for part in range(6):
    answers.column("stress.txt", f"c_thermo_press[{part + 1}]", fifth[:, 3 + part])

before, minimised, after = run("in.reset", "reset.log")
answers.times("reset.log", [-10, -5, 0, 5])
answers.column("reset.log", "E_pair", [before, minimised, minimised, after])
