"""A branched robot with skew axes and its joint logs, held to forward kinematics by SciPy's rotations."""
import sys

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

sys.path.append("..")
from table_answers import Answers  # noqa: E402

random = np.random.default_rng(5)
# The name, the type and the parent of each joint. Its link is named after it.
JOINTS = [("hip", "revolute", "root"), ("mount", "fixed", "hip"), ("slide", "prismatic", "mount"),
          ("wrist", "continuous", "slide"), ("finger", "revolute", "wrist"), ("tail", "revolute", "hip"),
          ("thumb", "revolute", "wrist"), ("tip", "fixed", "thumb")]
shifts, angles, axes = random.uniform(-1.5, 1.5, (3, len(JOINTS), 3)).round(3)
times = np.array([0, 0.25, 0.75, 1.5])
values = {name: random.uniform(-1.5, 1.5, 4) for name in ("tail", "wrist", "hip", "slide", "finger")}
base_places = random.normal(size=(4, 3))
base_turns = Rotation.random(4, random_state=6)


def words(numbers):
    return " ".join(map(str, numbers))


def places_at(row):
    poses = {"root": (base_places[row], base_turns[row])}
    for (name, kind, parent), shift, rpy, axis in zip(JOINTS, shifts, angles, axes):
        value = 0.2 - 0.7 * values["finger"][row] if name == "thumb" else values.get(name, np.zeros(4))[row]
        motion = value * axis / np.linalg.norm(axis)
        place, turn = poses[parent]
        place, turn = place + turn.apply(shift), turn * Rotation.from_euler("xyz", rpy)
        poses[name] = (place + turn.apply(motion), turn) if kind == "prismatic" else (
            place, turn * Rotation.from_rotvec(motion))
    return {name: place for name, (place, turn) in poses.items()}


with open("robot.urdf", "w") as urdf:
    print('<robot name="skew">\n<link name="root"/>', file=urdf)
    for (name, kind, parent), shift, rpy, axis in reversed(list(zip(JOINTS, shifts, angles, axes))):
        mimic = '<mimic joint="finger" multiplier="-0.7" offset="0.2"/>' if name == "thumb" else ""
        print(f'<link name="{name}"/>\n<joint name="{name}" type="{kind}">\n'
              f'  <parent link="{parent}"/><child link="{name}"/><limit lower="-2" upper="2"/>{mimic}\n'
              f'  <origin xyz="{words(shift)}" rpy="{words(rpy)}"/><axis xyz="{words(axis)}"/>\n</joint>', file=urdf)
    print("</robot>", file=urdf)

base = {f"base_{axis}": base_places[:, i] for i, axis in enumerate("xyz")}
stamps = (times * 1e9).astype(int) + 1700000000_900000000
pd.DataFrame({"stamp.secs": stamps // 10**9, "stamp.nsecs": stamps % 10**9, **values, **base,
              **{f"base_q{part}": base_turns.as_quat()[:, i] for i, part in enumerate("xyzw")}}
             ).to_csv("radians.csv", index=False)
pd.DataFrame({"Time [s]": times, "slide [mm]": 1000 * values["slide"], **base,
              **{f"{name}_pos_deg": np.degrees(one) for name, one in values.items() if name != "slide"},
              **{f"base_{name}_deg": base_turns.as_euler("xyz", degrees=True)[:, i]
                 for i, name in enumerate(["roll", "pitch", "yaw"])}}).to_csv("degrees.csv", sep=";", decimal=",")

answers = Answers()
for data in "radians.csv", "degrees.csv":
    answers.times(data, times)
    for row in range(4):
        places = places_at(row)
        asked = ", ".join(f"'{name}'" for name in places)
        answers.add(data, f"it step= {row}; for name in ({asked}) {{ print([it link: name].world_position); }}",
                    list(places.values()))
