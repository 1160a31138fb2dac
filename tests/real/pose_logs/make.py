"""One path in each layout of a pose log, with rotations converted and interpolated by SciPy."""
import sys

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation, Slerp

sys.path.append("..")
from table_answers import Answers  # noqa: E402

random = np.random.default_rng(3)
nanoseconds = 12_700_000_000 + np.cumsum(random.integers(100, 900, 5)) * 10**6
times = (nanoseconds - nanoseconds[0]) / 1e9
places = random.normal(size=(5, 3))
turns = Rotation.random(5, random_state=4)
xyzw = turns.as_quat() * np.sign(turns.as_quat()[:, 3:])
wxyz = np.roll(xyzw, 1, axis=1)
answers = Answers()


def named(stem, letters, values, unit=""):
    return {f"{stem}{letter}{unit}": values[:, i] for i, letter in enumerate(letters)}


def expect(data):
    answers.times(data, times)
    for time in times[1], (times[1] + 2 * times[2]) / 3, times[4]:
        turn = Slerp(times, turns)(time).as_quat()
        answers.add(data, f"it time= {time!r}; print(it.position, it.quaternion * sign(it.quaternion[0]));",
                    [np.interp(time, times, axis) for axis in places.T] + list(np.roll(turn, 1) * np.sign(turn[3])))


def save(data, columns):
    pd.DataFrame(columns).to_csv(data, index=False)
    expect(data)


np.savetxt("tum.txt", np.c_[1700000000 + times, places, -xyzw], ["%.3f"] + 7 * ["%.9f"])
np.savetxt("kitti.txt", np.c_[times, np.dstack([turns.as_matrix(), places]).reshape(5, 12)], "%.9e")
np.save("tum.npy", np.c_[times, places, xyzw])
for data in "tum.txt", "kitti.txt", "tum.npy":
    expect(data)
save("euroc.csv", {"#timestamp": nanoseconds, **named("p_RS_R_", "xyz", places, " [m]"),
                   **named("q_RS_", "wxyz", wxyz, " []"), **named("v_RS_R_", "xyz", -places, " [m s^-1]")})
save("rostopic.csv", {"%time": nanoseconds, "field.header.frame_id": "map",
                      **named("field.transform.rotation.", "xyzw", xyzw),
                      **named("field.transform.translation.", "xyz", places)})
save("ros2.csv", {"header.stamp.nanosec": nanoseconds % 10**9, "header.stamp.sec": nanoseconds // 10**9,
                  **named("twist.linear.", "xyz", -places), **named("pose.position.", "xyz", places),
                  **named("pose.orientation.", "xyzw", xyzw)})
save("plotjuggler.csv", {"__time": times, **named("/odom/pose/orientation/", "wxyz", wxyz),
                         **named("/odom/pose/position/", "xyz", places)})
save("degrees.csv", {"time [ms]": (times * 1000).round(), **named("", "xyz", places), "yaw_rate": 7,
                     **named("", ["yaw", "pitch", "roll"], turns.as_euler("ZYX", degrees=True), "_deg")})
save("aircraft.csv", {"t": times, **named("", "xyz", places),
                      **named("", ["psi", "theta", "phi"], turns.as_euler("ZYX"))})
save("matrix.csv", {"t": times, **named("t_", "xyz", places),
                    **named("r", [a + b for a in "123" for b in "123"], turns.as_matrix().reshape(5, 9))})
save("no_w.csv", {"t": times, **named("", "xyz", places), **named("q", "xyz", xyzw)})
