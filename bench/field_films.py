"""The field benchmarks' data, and their films in PyVista.

field_films.py make FOLDER
field_films.py isosurface|warp FOLDER FILM.mp4
"""
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv

STEPS = 24


def make(folder: Path) -> None:
    """Saves both series as PyVista does by default, unless they are there."""
    if (folder / f"beam_{STEPS - 1}.vtu").exists():
        return
    grid = pv.ImageData(dimensions=(200, 200, 200), spacing=(1 / 199,) * 3)
    x, y, z = (14 * grid.points.astype(np.float32)).T
    for step in range(STEPS):
        phase = 0.2 * step
        grid["level"] = np.sin(x + phase) * np.cos(y) + np.sin(y) * np.cos(z - phase) + np.sin(z) * np.cos(x)
        grid.save(folder / f"grid_{step}.vti")

    beam = pv.ImageData(dimensions=(126, 41, 41), spacing=(0.008,) * 3).triangulate()
    x, y, z = beam.points.astype(np.float32).T
    for step in range(STEPS):
        load = (step + 1) / STEPS
        beam["displacement"] = load * np.c_[0.4 * x * (y - 0.16), -0.2 * x * x, 0 * z]
        beam["stress"] = load * (1 - x) * (y - 0.16) / 0.16
        beam.save(folder / f"beam_{step}.vtu")


def isosurface(plotter: Any, folder: Path) -> Iterator[None]:
    plotter.camera_position = [(2.2, 1.7, 2.8), (0.5, 0.5, 0.5), (0, 1, 0)]
    shown = None
    for step in range(STEPS):
        grid = pv.read(folder / f"grid_{step}.vti")
        surface = grid.contour([0.9], "level", method="flying_edges", compute_normals=True, compute_scalars=False)
        if shown is None:
            shown = surface
            plotter.add_mesh(shown, color="steelblue").prop.interpolation = "phong"
        shown.copy_from(surface, deep=False)
        yield


def warp(plotter: Any, folder: Path) -> Iterator[None]:
    """The skin is found once, and then only moved."""
    plotter.camera_position = [(1.3, 0.8, 1.5), (0.5, 0.08, 0.16), (0, 1, 0)]
    shown = None
    for step in range(STEPS):
        beam = pv.read(folder / f"beam_{step}.vtu")
        if shown is None:
            shown = beam.extract_surface(algorithm="geometry")
            nodes = np.array(shown["vtkOriginalPointIds"])
            plotter.add_mesh(shown, scalars="stress", clim=(-1, 1), show_scalar_bar=False)
        shown.points = beam.points[nodes] + beam["displacement"][nodes]
        shown["stress"][:] = beam["stress"][nodes]
        yield


def shoot(name: str, folder: Path, film: str) -> None:
    plotter = pv.Plotter(off_screen=True, window_size=(1280, 720))
    plotter.open_movie(film, framerate=24, quality=None, output_params=["-preset", "veryfast", "-crf", "18"])
    for _ in {"isosurface": isosurface, "warp": warp}[name](plotter, folder):
        plotter.write_frame()
    plotter.close()


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(Path(sys.argv[2]))
    else:
        shoot(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
