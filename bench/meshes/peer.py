"""Shoot a film of a large mesh with PyVista: peer.py flow|vortices FILE FILM.mp4.

The films are those of peer_pyvista.py in ../shared/bench, on any of the runs that bench/large writes. Only the
velocity is read, where the reader has a way to choose.
"""
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyvista as pv


def open_run(file: Path) -> Any:
    if file.suffix != ".foam":
        return pv.get_reader(file)
    reader = pv.POpenFOAMReader(file)
    reader.case_type = "decomposed" if (file.parent / "processor0").exists() else "reconstructed"
    reader.disable_all_patch_arrays()
    reader.enable_patch_array("internalMesh")
    return reader


def steps(file: Path) -> Iterator[Any]:
    """The mesh of each step, with the velocity at its points as `U`."""
    reader = open_run(file)
    if "p" in getattr(reader, "cell_array_names", []):
        reader.disable_cell_array("p")
    if "p" in getattr(reader, "point_array_names", []):
        reader.disable_point_array("p")
    for step in range(reader.number_time_points):
        reader.set_active_time_point(step)
        mesh = reader.read()
        while isinstance(mesh, pv.MultiBlock):
            mesh = mesh[0]
        if "U_" in mesh.point_data:
            mesh.rename_array("U_", "U")
        yield mesh


def surface_of(film: str, mesh: Any) -> Any:
    if film == "flow":
        return mesh.slice("z", origin=(3.1, 3.1, 3.1))
    mesh.cell_data.clear()
    rates = mesh.compute_derivative("U", gradient=False, qcriterion="Q", faster=True)
    return rates.contour([1], "Q", compute_normals=True)


def main(film: str, file: str, output: str) -> None:
    window = pv.Plotter(off_screen=True, window_size=(1280, 720))
    window.open_movie(output, framerate=24, quality=None, output_params=["-preset", "veryfast", "-crf", "18"])
    for mesh in steps(Path(file)):
        window.clear_actors()
        window.add_mesh(surface_of(film, mesh), scalars="U", preference="point", clim=(0, 1.5), cmap="viridis",
                        show_scalar_bar=False)
        window.camera_position = [(15, -9, 11), (3.1, 3.1, 3.1), (0, 0, 1)]
        window.write_frame()
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
