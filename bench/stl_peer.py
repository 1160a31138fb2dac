"""stl_peer.py make FILE, or race FILE OSCAR: see bench/models."""
import statistics
import subprocess
import sys
import time

import pyvista as pv
from vtkmodules.vtkIOGeometry import vtkSTLReader

TRIANGLES = 1_000_000


def make(path: str) -> None:
    pv.Sphere(radius=1, theta_resolution=1000, phi_resolution=502).save(path, binary=True)


def seconds_in_vtk(path: str) -> float:
    """Only the reading counts, not Python's start."""
    start = time.perf_counter()
    reader = vtkSTLReader()
    reader.SetFileName(path)
    reader.Update()
    taken = time.perf_counter() - start
    assert reader.GetOutput().GetNumberOfCells() == TRIANGLES
    return taken


def seconds_in_oscar(path: str, oscar: str) -> float:
    """The whole process counts."""
    start = time.perf_counter()
    done = subprocess.run([oscar, "inspect", path, "--no-cache"], capture_output=True, text=True, check=True)
    taken = time.perf_counter() - start
    assert str(TRIANGLES) in done.stdout
    return taken


def race(path: str, oscar: str) -> None:
    runs = [(seconds_in_oscar(path, oscar), seconds_in_vtk(path)) for _ in range(9)]
    ours, theirs = (1000 * statistics.median(side) for side in zip(*runs))
    print(f"a million triangles: OSCAR {ours:.0f} ms, VTK {theirs:.0f} ms, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2])
    else:
        race(sys.argv[2], sys.argv[3])
