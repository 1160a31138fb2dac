"""Blender writes a scene, and gltfpack and Draco pack it. Each is held to the shapes that Blender works out.

Run it as `blender --background --factory-startup --python make.py`.
"""
import json
import os
import subprocess
import sys

import bpy
import numpy

sys.path.append("..")
from script_answers import Answers, measures_of  # noqa: E402

numpy.bool = bool  # which the exporter of Blender 3.4 expects
chance = numpy.random.default_rng(13)
answers = Answers()


def lump(name, **placement):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, calc_uvs=False)
    made = bpy.context.object
    made.name = name
    for vertex in made.data.vertices:
        vertex.co *= chance.uniform(0.7, 1.3)
    for key, value in placement.items():
        setattr(made, key, value)
    return made


def shape_of(thing):
    """Its points and triangles, with y up and the outside out."""
    worked_out = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = numpy.array([worked_out.matrix_world @ vertex.co for vertex in worked_out.data.vertices])
    way = -1 if worked_out.matrix_world.is_negative else 1
    return points[:, [0, 2, 1]] * [1, 1, -1], [list(face.vertices)[::way] for face in worked_out.data.polygons]


bpy.ops.wm.read_factory_settings(use_empty=True)
holder = bpy.data.objects.new("holder", None)
bpy.context.collection.objects.link(holder)
holder.location, holder.rotation_euler, holder.scale = (3, -1, 2), (0.3, -0.8, 1.1), (1, 2, 0.5)
lump("mirrored", parent=holder, location=(1, 2, 0), rotation_euler=(0.5, 0.1, -0.4), scale=(-1.5, 1, 0.7))

morphed = lump("morphed", location=(-4, 1, 3))
morphed.shape_key_add()
key = morphed.shape_key_add()
key.data[3].co *= 2.5
key.value = 0.6

bpy.ops.object.armature_add(location=(0, 5, -2))
rig = bpy.context.object
skinned = lump("skinned", parent=rig)
skinned.vertex_groups.new(name="Bone").add(range(12), 1, "REPLACE")
skinned.modifiers.new("rig", "ARMATURE").object = rig
rig.pose.bones[0].rotation_quaternion = (0.8, 0.2, -0.4, 0.4)
rig.pose.bones[0].location = (0.5, 1, -0.3)

bpy.ops.export_scene.gltf(filepath="scene.glb", export_current_frame=True, export_animations=False)
subprocess.run("gltfpack -i scene.glb -o quantized.glb -kn".split(), check=True)
subprocess.run("gltfpack -i scene.glb -o meshopt.glb -c".split(), check=True)
for part in ("mirrored", "morphed", "skinned"):
    measures = measures_of(*shape_of(bpy.data.objects[part]))
    answers.model("scene.glb", "m.bounds, m.area, m.volume", measures, 1e-4, f"object= '{part}'")
    answers.model("quantized.glb", "m.bounds, m.area, m.volume", measures, 5e-3, f"object= '{part}'")

# Debian's Blender lacks Draco, so its own encoder's bytes are wrapped here.
points, triangles = shape_of(morphed)
with open("lump.obj", "w") as file:
    file.writelines([f"v {x} {y} {z}\n" for x, y, z in points] + [f"f {a+1} {b+1} {c+1}\n" for a, b, c in triangles])
subprocess.run("draco_encoder -i lump.obj -o draco.bin -qp 20".split(), check=True)
os.remove("lump.obj")
DRACO, size = "KHR_draco_mesh_compression", os.path.getsize("draco.bin")
with open("draco.gltf", "w") as file:
    json.dump({"asset": {"version": "2.0"}, "extensionsUsed": [DRACO], "extensionsRequired": [DRACO],
               "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
               "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1,
                                           "extensions": {DRACO: {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}],
               "accessors": [{"componentType": 5126, "count": 12, "type": "VEC3"},
                             {"componentType": 5123, "count": 60, "type": "SCALAR"}],
               "bufferViews": [{"buffer": 0, "byteLength": size}],
               "buffers": [{"uri": "draco.bin", "byteLength": size}]}, file)
answers.model("draco.gltf", "m.bounds, m.area, m.volume", measures_of(points, triangles), 1e-3)
