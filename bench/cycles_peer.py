"""Run by bench/pictures inside Blender, which takes the standard output, so the figures go to standard error."""

import math
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy
from numpy.typing import NDArray

Picture = NDArray[numpy.float64]

OSCAR, SCRIPT = sys.argv[-2:]
FOLDER = Path(SCRIPT).parent
WIDTH, HEIGHT = 640, 360
CONVERGED = 1024


def linear(encoded: Picture) -> Picture:
    return numpy.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def read(path: Path) -> Picture:
    pixels = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    return numpy.frombuffer(pixels, numpy.uint8).reshape(HEIGHT, WIDTH, 3).astype(numpy.float64) / 255


def oscar(output: str, **settings: object) -> float:
    start = time.perf_counter()
    subprocess.check_call([OSCAR, "still", SCRIPT, "--at", "5", "--size", f"{WIDTH}x{HEIGHT}", "--quality", "final",
                           "--no-cache", "--quiet", "-o", str(FOLDER / output)]
                          + [word for name, value in settings.items() for word in ("-D", f"{name}={value}".lower())])
    return time.perf_counter() - start


def set_up_cycles() -> None:
    """Only the shapes, colours and camera come through glTF. The light is set here, in Blender's units."""
    oscar("sunlit.glb")
    setattr(numpy, "bool", bool)  # Blender 3's importer needs this name, which NumPy has dropped
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / "sunlit.glb"))
    scene = bpy.context.scene
    for material in bpy.data.materials:
        nodes = material.node_tree.nodes
        matte = nodes.new("ShaderNodeBsdfDiffuse")
        matte.inputs["Color"].default_value = nodes["Principled BSDF"].inputs["Base Color"].default_value
        material.node_tree.links.new(matte.outputs[0], nodes["Material Output"].inputs["Surface"])
    (sun,) = bpy.data.lights
    sun.energy, sun.angle = 0.7 * math.pi, math.radians(4)
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = linear(numpy.array([0x9F, 0xB4, 0xD6]) / 255)
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.cycles.use_denoising = False
    scene.cycles.pixel_filter_type = "BOX"
    scene.cycles.diffuse_bounces = scene.cycles.max_bounces = 12


def cycles(samples: int) -> tuple[Picture, float]:
    scene = bpy.context.scene
    scene.cycles.samples = scene.cycles.seed = samples
    scene.cycles.use_adaptive_sampling = samples < CONVERGED
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - start
    path = FOLDER / f"cycles_{samples}.png"
    bpy.data.images["Render Result"].save_render(str(path))
    return read(path), seconds


def main() -> None:
    set_up_cycles()
    truth, _ = cycles(CONVERGED)
    oscar("converged.png", samples=CONVERGED)
    ours = linear(read(FOLDER / "converged.png"))
    print(f"converged: the mean light differs by {abs(ours.mean() / linear(truth).mean() - 1):.2%}, "
          f"and a pixel's by {abs(ours - linear(truth)).mean() / linear(truth).mean():.2%}", file=sys.stderr)

    def error(picture: Picture) -> float:
        return 255 * math.sqrt(((picture - truth) ** 2).mean())

    picture, peer_seconds = sorted((cycles(32) for _ in range(3)), key=lambda run: run[1])[1]
    goal = error(picture)
    print(f"Cycles, 32 samples: error {goal:.2f} of 255 in {peer_seconds:.2f} s", file=sys.stderr)
    for denoise in (True, False):
        for samples in (4, 8, 12, 16, 24, 32, 48, 64, 96, 128):
            seconds = sorted(oscar("quick.png", samples=samples, noise=0.01, denoise=denoise) for _ in range(3))[1]
            reached = error(read(FOLDER / "quick.png"))
            if reached <= goal:
                break
        print(f"OSCAR, {samples} samples, denoise {denoise}: error {reached:.2f} in {seconds:.2f} s, "
              + (f"{peer_seconds / seconds:.1f} times as fast" if reached <= goal else "not there"), file=sys.stderr)


main()
