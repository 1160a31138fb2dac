"""Arrays of each type, byte order and layout that NumPy saves, held to the arrays themselves."""
import sys

import numpy as np

sys.path.append("..")
from table_answers import Answers  # noqa: E402

random = np.random.default_rng(2)
answers = Answers()

kinds = [order + kind for kind in "i2 i4 i8 u2 u4 u8 f2 f4 f8".split() for order in "<>"] + ["|i1", "|u1", "|b1"]
typed = {f"a{i}": (random.uniform(-100 * ("u" not in kind), 120, 4)).astype(kind) for i, kind in enumerate(kinds)}
np.savez_compressed("types.npz", time=np.arange(4) / 8, **typed)
for name, values in typed.items():
    answers.column("types.npz", name, values.astype(float))

cube = random.normal(size=(4, 2, 3))
cube[0, 0, 0] = 9
for data, array in ("c.npy", cube), ("fortran.npy", np.asfortranarray(cube.astype(">f8"))):
    np.save(data, array)
    for column in range(6):
        answers.add(data, f"print([it values: {column}]);", cube.reshape(4, 6)[:, column])

fields = np.dtype([("flag", "u1"), (("a title", "time"), "M8[ms]"), ("pose", [("p", ">f4", (3,)), ("z", "c16")]),
                   ("wait", "m8[us]"), ("legs", [("knee", "i2")], (2,))], align=True)
rows = np.zeros(3, fields)
rows["time"] = np.datetime64("2026-03-01") + np.array([0, 250, 1750], "m8[ms]")
rows["pose"]["p"] = random.normal(size=(3, 3))
rows["pose"]["z"] = random.normal(size=3) + 1j * random.normal(size=3)
rows["wait"] = np.array([1500, "NaT", -20], "m8[us]")
rows["legs"]["knee"] = random.integers(-999, 999, (3, 2))
np.save("fields.npy", rows)
answers.times("fields.npy", (rows["time"] - rows["time"][0]) / np.timedelta64(1, "s"))
answers.column("fields.npy", "pose.p[2]", rows["pose"]["p"][:, 2])
answers.column("fields.npy", "pose.z_real", rows["pose"]["z"].real)
answers.column("fields.npy", "pose.z_imag", rows["pose"]["z"].imag)
answers.column("fields.npy", "wait", rows["wait"] / np.timedelta64(1, "s"))
answers.column("fields.npy", "legs[1].knee", rows["legs"]["knee"][:, 1])
