"""The data of the films in bench/scripts, and those films in PyVista.

own_films.py make FOLDER
own_films.py isosurface|warp|pile|molecule FOLDER FILM.mp4 [--no-aa]
"""
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv

STEPS = 24
PILE_FRAMES = 120
ELEMENTS = {"H": (1.2, "white"), "C": (1.7, "gray"), "N": (1.55, "blue"), "O": (1.52, "red")}


def make_molecule(folder: Path) -> None:
    """A lumpy globule of 30,000 atoms, with the density and the elements of a protein."""
    chance = np.random.default_rng(1)
    sites = 2.15 * (np.indices((50,) * 3).reshape(3, -1).T - 24.5)
    sites += chance.normal(0, 0.5, sites.shape)
    lumps = np.sin(sites / 5).sum(axis=1) + np.cos(sites[:, ::-1] / 9 + 1).prod(axis=1)
    atoms = sites[np.argsort(np.linalg.norm(sites, axis=1) + 3 * lumps)[:30_000]]
    names = chance.choice(list(ELEMENTS), len(atoms), p=(0.5, 0.32, 0.08, 0.1))
    rows = [f"{name} {x:.3f} {y:.3f} {z:.3f}\n" for name, (x, y, z) in zip(names, chance.permutation(atoms))]
    (folder / "globule.xyz").write_text(f"{len(rows)}\n\n" + "".join(rows))


def make_fields(folder: Path) -> None:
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


def orbit(plotter: Any, frames: int) -> Iterator[int]:
    for frame in range(frames):
        plotter.renderer.reset_camera_clipping_range()
        yield frame
        plotter.camera.Azimuth(1)


def pile(plotter: Any, folder: Path) -> Iterator[None]:
    """PyVista has no physics, so it is given the poses that OSCAR has printed. Each kind of body is one mesh."""
    poses = np.loadtxt(folder / "pile.txt").reshape(PILE_FRAMES, -1, 4, 4)
    plotter.add_mesh(pv.Plane(direction=(0, 1, 0), i_size=400, j_size=400), color="lightgray")
    shapes = [pv.Cube(clean=False, x_length=0.8, y_length=0.8, z_length=0.8), pv.Sphere(radius=0.45)]
    meshes = [pv.merge([shape] * (poses.shape[1] // 2), merge_points=False) for shape in shapes]
    for mesh, color in zip(meshes, ("orange", "steelblue")):
        plotter.add_mesh(mesh, color=color, specular=0.3).prop.interpolation = "phong"
    plotter.camera_position = [(9, 7, 14), (0, 1, 0), (0, 1, 0)]
    for frame in orbit(plotter, PILE_FRAMES):
        for kind, (shape, mesh) in enumerate(zip(shapes, meshes)):
            turns, places = poses[frame, kind::2, :3, :3].transpose(0, 2, 1), poses[frame, kind::2, None, :3, 3]
            mesh.points = (np.asarray(shape.points) @ turns + places).reshape(-1, 3).astype(np.float32)
            mesh["Normals"][:] = (np.asarray(shape["Normals"]) @ turns).reshape(-1, 3)
        yield


def molecule(plotter: Any, folder: Path) -> Iterator[None]:
    rows = np.loadtxt(folder / "globule.xyz", skiprows=2, dtype=str)
    for name, (radius, color) in ELEMENTS.items():
        atoms = pv.PolyData(rows[rows[:, 0] == name, 1:].astype(float))
        actor = plotter.add_mesh(atoms, style="points_gaussian", render_points_as_spheres=True, color=color)
        actor.mapper.scale_factor = radius
    plotter.camera_position = [(0, 20, 85), (0, 0, 0), (0, 1, 0)]
    for _ in orbit(plotter, STEPS):
        yield


def shoot(name: str, folder: Path, film: str) -> None:
    plotter = pv.Plotter(off_screen=True, window_size=(1280, 720))
    if "--no-aa" in sys.argv:
        plotter.render_window.SetMultiSamples(0)
    plotter.open_movie(film, framerate=24, quality=None, output_params=["-preset", "veryfast", "-crf", "18"])
    for _ in {"isosurface": isosurface, "warp": warp, "pile": pile, "molecule": molecule}[name](plotter, folder):
        plotter.write_frame()
    plotter.close()


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make_molecule(Path(sys.argv[2]))
        make_fields(Path(sys.argv[2]))
    else:
        shoot(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
