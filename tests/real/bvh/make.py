"""A skeleton with every order of turns, and Blender's export of it, held to where Blender puts the joints.

Run it as `blender --background --python make.py`.
"""
import itertools
import sys

import bpy
import numpy as np
from io_anim_bvh import import_bvh

sys.path.append("..")
from table_answers import Answers  # noqa: E402

random = np.random.default_rng(7)
ORDERS = ["".join(order) for order in itertools.permutations("XYZ")]
CHILDREN = {0: [1, 4], 1: [2], 2: [3], 4: [5]}
FRAMES = 3


def words(count, size):
    return " ".join(f"{x:.4f}" for x in random.uniform(-size, size, count))


def joint(number):
    channels = [f"{axis}position" for axis in "XYZ" if number in (0, 4)]
    channels += [f"{axis}rotation" for axis in ORDERS[number]]
    inner = "".join(map(joint, CHILDREN.get(number, []))) or f"End Site\n{{\nOFFSET {words(3, 9)}\n}}\n"
    return (f"{'JOINT' if number else 'ROOT'} {ORDERS[number]}\n{{\nOFFSET {words(3, 9)}\n"
            f"CHANNELS {len(channels)} {' '.join(channels)}\n{inner}}}\n")


with open("orders.bvh", "w") as file:
    print(f"HIERARCHY\n{joint(0)}MOTION\nFrames: {FRAMES}\nFrame Time: 0.04", file=file)
    for _ in range(FRAMES):
        print(words(3, 9), words(12, 170), words(3, 9), words(6, 170), file=file)

# Blender 3.4 opens the file in a mode that Python 3.11 no longer has.
import_bvh.open = lambda path, mode: open(path)
bpy.ops.import_anim.bvh(filepath="orders.bvh", axis_forward="Y", axis_up="Z")
skeleton = bpy.context.object
bpy.ops.export_anim.bvh(filepath="blender.bvh", frame_start=1, frame_end=FRAMES, rotate_mode="YXZ")
answers = Answers()
asked = ", ".join(f"'{name}'" for name in ORDERS)
for data, frame in itertools.product(["orders.bvh", "blender.bvh"], range(FRAMES)):
    bpy.context.scene.frame_set(frame + 1)
    answers.add(data, f"it step= {frame}; for name in ({asked}) {{ print([it link: name].world_position); }}",
                [list(skeleton.matrix_world @ skeleton.pose.bones[name].head) for name in ORDERS])
