#!/usr/bin/env python3
"""Write a large run in a finite-element format: element_files.py DIR NAME [CELLS].

DIR/NAME/ gets four steps of a Taylor-Green flow, as point values `U` and `p` on a bent and jittered mesh of
the box from 0 to 2π. Needs numpy, netCDF4 and vtk, whose writers write all but the last of these.

tetrahedra  flow.pvd   5 million tetrahedra in .vtu files, numbered with no locality, as a Delaunay mesher does
exodus      flow.e     2 million hexahedra
ensight     flow.case  2 million hexahedra, wedges and tetrahedra, in binary EnSight Gold
frd         flow.frd   300,000 hexahedra, in CalculiX's text
"""
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import vtk
from numpy.typing import NDArray
from vtk.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtk.util.vtkAlgorithm import VTKPythonAlgorithmBase

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

TIMES = (1.0, 2.0, 3.0, 4.0)
TETRAHEDRA = [[0, 1, 2, 6], [0, 2, 3, 6], [0, 3, 7, 6], [0, 7, 4, 6], [0, 4, 5, 6], [0, 5, 1, 6]]
WEDGES = [[0, 1, 2, 4, 5, 6], [0, 2, 3, 4, 6, 7]]


def box(cells: float) -> tuple[Reals, Indices]:
    """The points and the corners of about this many hexahedra."""
    side = max(round(cells ** (1 / 3)), 2)
    along = np.linspace(0, 2 * np.pi, side + 1)
    points = np.stack(np.meshgrid(along, along, along, indexing="ij")[::-1], -1)
    points[1:-1, 1:-1, 1:-1] += np.random.default_rng(1).uniform(-0.15, 0.15, (side - 1,) * 3 + (3,)) * along[1]
    points[..., 0] += 0.1 * np.sin(points[..., 1])
    node = np.arange((side + 1) ** 3, dtype=np.int64).reshape((side + 1,) * 3)
    corners = [node[z:z + side, y:y + side, x:x + side] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    return points.reshape(-1, 3), np.stack(corners, -1).reshape(-1, 8)


def flow(points: Reals, time: float) -> dict[str, Reals]:
    x, y, z = points.T
    t = 0.3 * (time - 1)
    velocity = np.column_stack([np.sin(2 * x + t) * np.cos(2 * y) * np.cos(2 * z) + 0.3 * np.sin(3 * z + t),
                                -np.cos(2 * x + t) * np.sin(2 * y) * np.cos(2 * z) + 0.3 * np.sin(3 * x),
                                0.3 * np.cos(3 * y + t)])
    return {"U": velocity, "p": -0.5 * (velocity ** 2).sum(1)}


def grid_of(points: Reals, blocks: dict[int, Indices]) -> Any:
    """A grid with a block of cells for each of VTK's cell types."""
    sizes = np.concatenate([[0], *(np.full(len(cells), cells.shape[1]) for cells in blocks.values())])
    nodes = np.concatenate([cells.ravel() for cells in blocks.values()])
    types = np.concatenate([np.full(len(cells), kind, np.uint8) for kind, cells in blocks.items()])
    cell_array = vtk.vtkCellArray()
    cell_array.SetData(numpy_to_vtkIdTypeArray(np.cumsum(sizes), deep=True), numpy_to_vtkIdTypeArray(nodes, deep=True))
    grid = vtk.vtkUnstructuredGrid()
    grid.SetPoints(vtk.vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(points, deep=True))
    grid.SetCells(numpy_to_vtk(types, deep=True), cell_array)
    return grid


def set_flow(grid: Any, points: Reals, time: float) -> None:
    for name, values in flow(points, time).items():
        array = numpy_to_vtk(values, deep=True)
        array.SetName(name)
        grid.GetPointData().AddArray(array)


class Run(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """The flow as a source with time steps, for a writer that puts all steps into one file."""

    def __init__(self, points: Reals, grid: Any) -> None:
        super().__init__(nInputPorts=0, outputType="vtkUnstructuredGrid")
        self.points, self.grid = points, grid

    def RequestInformation(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        pipeline, info = vtk.vtkStreamingDemandDrivenPipeline, outputs.GetInformationObject(0)
        info.Set(pipeline.TIME_STEPS(), TIMES, len(TIMES))
        info.Set(pipeline.TIME_RANGE(), (TIMES[0], TIMES[-1]), 2)
        return 1

    def RequestData(self, _request: Any, _inputs: Any, outputs: Any) -> int:
        info, key = outputs.GetInformationObject(0), vtk.vtkStreamingDemandDrivenPipeline.UPDATE_TIME_STEP()
        time = info.Get(key) if info.Has(key) else TIMES[0]
        output = vtk.vtkUnstructuredGrid.GetData(outputs)
        output.ShallowCopy(self.grid)
        set_flow(output, self.points, time)
        output.GetInformation().Set(output.DATA_TIME_STEP(), time)
        return 1


def write_tetrahedra(folder: Path, cells: float = 5e6) -> None:
    points, hexahedra = box(cells / 6)
    random = np.random.default_rng(2)
    order = random.permutation(len(points))
    points = points[order]
    tetrahedra = np.argsort(order)[hexahedra][:, TETRAHEDRA].reshape(-1, 4)
    grid = grid_of(points, {vtk.VTK_TETRA: tetrahedra[random.permutation(len(tetrahedra))]})
    writer = vtk.vtkXMLUnstructuredGridWriter()
    writer.SetInputData(grid)
    for step, time in enumerate(TIMES):
        set_flow(grid, points, time)
        writer.SetFileName(str(folder / f"flow_{step}.vtu"))
        writer.Write()
    steps = "".join(f'<DataSet timestep="{time}" file="flow_{step}.vtu"/>\n' for step, time in enumerate(TIMES))
    (folder / "flow.pvd").write_text(f'<VTKFile type="Collection">\n<Collection>\n{steps}</Collection>\n</VTKFile>\n')


def write_exodus(folder: Path, cells: float = 2e6) -> None:
    points, hexahedra = box(cells)
    run = Run(points, grid_of(points, {vtk.VTK_HEXAHEDRON: hexahedra}))
    writer = vtk.vtkIOSSWriter()
    writer.SetInputConnection(run.GetOutputPort())
    writer.SetFileName(str(folder / "flow.e"))
    writer.Write()
    # The writer gives every step the time 0.
    with netCDF4.Dataset(folder / "flow.e", "r+") as file:
        file["time_whole"][:] = TIMES


def write_ensight(folder: Path, cells: float = 2e6) -> None:
    # Six tenths of the hexahedra stay, three are cut in two and one is cut in six.
    points, hexahedra = box(cells / 1.8)
    whole, halved, shattered = np.split(hexahedra, [len(hexahedra) * 6 // 10, len(hexahedra) * 9 // 10])
    grid = grid_of(points, {vtk.VTK_HEXAHEDRON: whole, vtk.VTK_WEDGE: halved[:, WEDGES].reshape(-1, 6),
                            vtk.VTK_TETRA: shattered[:, TETRAHEDRA].reshape(-1, 4)})
    writer = vtk.vtkEnSightWriter()
    writer.SetInputData(grid)
    writer.SetFileName(str(folder / "flow.case"))
    for step, time in enumerate(TIMES):
        set_flow(grid, points, time)
        writer.SetTimeStep(step)
        writer.Modified()
        writer.Write()
    # The writer's own case file would rename the variables and count time from 0.
    (folder / "flow.case").write_text(
        "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: flow.0.00000.geo\nVARIABLE\n"
        "vector per node: 1 U flow.0.*****_n.U\nscalar per node: 1 p flow.0.*****_n.p\n"
        f"TIME\ntime set: 1\nnumber of steps: {len(TIMES)}\nfilename start number: 0\nfilename increment: 1\n"
        f"time values: {' '.join(map(str, TIMES))}\n")


def frd_rows(values: Reals) -> str:
    rows = np.column_stack([np.arange(1, len(values) + 1), values])
    return (" -1%10d" + "%12.5E" * (rows.shape[1] - 1) + "\n") * len(rows) % tuple(rows.ravel().tolist()) + " -3\n"


def write_frd(folder: Path, cells: float = 3e5) -> None:
    points, hexahedra = box(cells)
    elements = np.column_stack([np.arange(len(hexahedra)), hexahedra]) + 1
    components = {"U": [f"U{axis}          1    2    {axis}    0" for axis in (1, 2, 3)]
                  + ["ALL         1    2    0    0    1ALL"],
                  "p": ["p           1    1    0    0"]}
    with open(folder / "flow.frd", "w") as file:
        file.write(f"    1C\n    1UPGM               CalculiX\n    2C{len(points):30}{1:38}\n{frd_rows(points)}")
        file.write(f"    3C{len(elements):30}{1:38}\n")
        record = " -1%10d    1    0    1\n -2" + "%10d" * 8 + "\n"
        file.write(record * len(elements) % tuple(elements.ravel().tolist()) + " -3\n")
        for step, time in enumerate(TIMES, 1):
            for number, (name, values) in enumerate(flow(points, time).items(), 2 * step - 1):
                file.write(f"    1PSTEP{number:26}{step:12}{1:12}\n"
                           f"  100CL{100 + step:5}{time:12.9f}{len(points):12}{1:22}{step:5}{1:12}\n"
                           f" -4  {name:8}{len(components[name]):5}    1\n")
                file.write("".join(f" -5  {component}\n" for component in components[name]) + frd_rows(values))
        file.write(" 9999\n")


def main(folder: str, name: str, *cells: str) -> None:
    writers: dict[str, Callable[..., None]] = {
        "tetrahedra": write_tetrahedra, "exodus": write_exodus, "ensight": write_ensight, "frd": write_frd}
    out = Path(folder) / name
    out.mkdir(parents=True, exist_ok=True)
    vtk.vtkLogger.SetStderrVerbosity(vtk.vtkLogger.VERBOSITY_ERROR)
    writers[name](out, *map(float, cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
