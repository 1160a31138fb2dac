#!/usr/bin/python3
"""Has VTK and meshio write a skewed mesh of two blocks. The answers are the raw arrays, as netCDF4 reads them."""
from pathlib import Path

import meshio
import netCDF4
import numpy
import vtk
from vtk.util.numpy_support import numpy_to_vtk

HERE = Path(__file__).resolve().parent
SKEW = numpy.array([[1, .2, .1], [.05, .6, .15], [-.1, .1, .4]])
random = numpy.random.default_rng(1)


def add(data, name, values):
    array = numpy_to_vtk(values, deep=True)
    array.SetName(name)
    data.AddArray(array)


def raw_arrays(path):
    """By name, from all blocks."""
    file = netCDF4.Dataset(path)
    file.set_auto_mask(False)
    for kind, side in (("nod", "point"), ("elem", "cell")):
        for i, row in enumerate(file[f"name_{kind}_var"][:] if f"name_{kind}_var" in file.variables else []):
            stem = f"vals_{kind}_var{i + 1}"
            own = [file[name][-1] for name in file.variables if name == stem or name.startswith(stem + "eb")]
            yield side + ":" + row.tobytes().split(b"\0")[0].decode(), numpy.concatenate(own)


def write_answers(path):
    arrays = dict(raw_arrays(path))
    if "cell:stress_xx" in arrays:
        pairs = [["xx", "xy", "xz"], ["xy", "yy", "yz"], ["xz", "yz", "zz"]]
        tensors = numpy.array([[arrays["cell:stress_" + pair] for pair in row] for row in pairs]).transpose(2, 0, 1)
        arrays["cell:stress.max_principal"] = numpy.linalg.eigvalsh(tensors)[:, 2]
    lines = [f"* {name}{f'[{c}]' if values.ndim > 1 else ''} {column.min():.6g} {column.max():.6g}\n"
             for name, values in arrays.items() for c, column in enumerate(values.reshape(len(values), -1).T)]
    path.with_suffix(".txt").write_text("".join(lines))


KINDS = [("hexahedron20", vtk.vtkQuadraticHexahedron()), ("hexahedron", vtk.vtkHexahedron())]
grid = vtk.vtkUnstructuredGrid()
places, cells = [], []
for i, (kind, cell) in enumerate(KINDS):
    count = cell.GetNumberOfPoints()
    cells.append((kind, [list(range(len(places), len(places) + count))]))
    places += list((numpy.reshape(cell.GetParametricCoords(), (count, 3)) + (2 * i, 0, 0)) @ SKEW.T)
    grid.InsertNextCell(cell.GetCellType(), count, cells[-1][1][0])
places = numpy.array(places)
grid.SetPoints(vtk.vtkPoints())
grid.GetPoints().SetData(numpy_to_vtk(places, deep=True))
add(grid.GetPointData(), "VELOCITY", random.normal(size=places.shape))
add(grid.GetCellData(), "ObjectId", numpy.array([10, 20], dtype=numpy.int32))
for pair in ("yz", "xx", "xz", "zz", "xy", "yy"):
    add(grid.GetCellData(), "stress_" + pair, 100 * random.normal(size=2))
for pair in (a + b for b in "XYZ" for a in "XYZ"):
    add(grid.GetPointData(), "F" + pair, random.normal(size=len(places)))

writer = vtk.vtkExodusIIWriter()
writer.SetFileName(str(HERE / "vtk.exo"))
writer.SetInputData(grid)
writer.Write()
write_answers(HERE / "vtk.exo")

meshio.write(HERE / "meshio.exo", meshio.Mesh(places[:20], cells[:1], {"T": random.normal(size=20),
                                                                       "V": random.normal(size=(20, 3))}))
write_answers(HERE / "meshio.exo")
