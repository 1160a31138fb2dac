"""Meshes with no symmetry for the `make.py` of VTK's formats and XDMF, and the facts that tests hold readers to."""
import meshio
import numpy as np
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

random = np.random.default_rng(7)


def add_array(arrays, name, values):
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    arrays.AddArray(array)


def with_fields(data):
    points, cells = data.GetNumberOfPoints(), data.GetNumberOfCells()
    add_array(data.GetPointData(), "T", random.integers(2000, 4000, points).astype("f4") / 8)
    add_array(data.GetPointData(), "p", 101325 + random.integers(0, 999, points) * 1e-5)
    add_array(data.GetCellData(), "U", random.integers(-99, 99, (cells, 3)) / 8)
    add_array(data.GetCellData(), "id", 2**40 + random.permutation(cells))
    add_array(data.GetCellData(), "k", random.integers(-99, 99, cells).astype("i2"))
    return data


def points_of(positions):
    points = vtk.vtkPoints()
    points.SetData(numpy_to_vtk(np.array(positions, float), deep=True))
    return points


def jittered(sides):
    nx, ny, nz = sides
    even = np.array([(x, y, z) for z in range(nz) for y in range(ny) for x in range(nx)], float)
    return even + random.integers(-12, 12, even.shape) / 64


def solids(has_polyhedron=True):
    grid = vtk.vtkUnstructuredGrid()
    grid.SetPoints(points_of(list(jittered((3, 2, 2))) + [(0.5, 0.375, 2), (1.5, 0.25, 1.75)]))
    grid.InsertNextCell(vtk.VTK_HEXAHEDRON, 8, [0, 1, 4, 3, 6, 7, 10, 9])
    grid.InsertNextCell(vtk.VTK_PYRAMID, 5, [6, 7, 10, 9, 12])
    grid.InsertNextCell(vtk.VTK_WEDGE, 6, [1, 4, 2, 7, 10, 8])
    if has_polyhedron:
        faces = vtk.vtkIdList()
        for number in [4, 3, 7, 10, 8, 3, 7, 8, 13, 3, 8, 10, 13, 3, 10, 7, 13]:
            faces.InsertNextId(number)
        grid.InsertNextCell(vtk.VTK_POLYHEDRON, faces)
    grid.InsertNextCell(vtk.VTK_TETRA, 4, [8, 11, 10, 5])
    return with_fields(grid)


def surface():
    data = vtk.vtkPolyData()
    data.SetPoints(points_of(jittered((4, 3, 1))))
    data.Allocate()
    for kind, points in [(vtk.VTK_VERTEX, [11]), (vtk.VTK_POLY_LINE, [8, 9, 10]), (vtk.VTK_QUAD, [0, 1, 5, 4]),
                         (vtk.VTK_POLYGON, [4, 5, 6, 9, 8]), (vtk.VTK_TRIANGLE_STRIP, [1, 5, 2, 6, 3, 7])]:
        data.InsertNextCell(kind, len(points), points)
    return with_fields(data)


def image(extent=(2, 6, -1, 1, 3, 4), is_turned=True):
    data = vtk.vtkImageData()
    data.SetExtent(extent)
    data.SetOrigin(0.3, -1.1, 2.7)
    data.SetSpacing(0.1, 0.7, 0.3)
    if is_turned:
        data.SetDirectionMatrix(0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1)
    return with_fields(data)


def rectilinear():
    data = vtk.vtkRectilinearGrid()
    data.SetExtent(1, 5, 0, 2, 4, 5)
    data.SetXCoordinates(numpy_to_vtk(np.array([0, 0.1, 0.5, 1.2, 3]), deep=True))
    data.SetYCoordinates(numpy_to_vtk(np.array([-1, 0.2, 0.3]), deep=True))
    data.SetZCoordinates(numpy_to_vtk(np.array([2, 2.5]), deep=True))
    return with_fields(data)


def curvilinear():
    data = vtk.vtkStructuredGrid()
    data.SetExtent(1, 5, 0, 2, 4, 5)
    data.SetPoints(points_of(jittered((5, 3, 2))))
    return with_fields(data)


def with_time(data, time):
    add_array(data.GetFieldData(), "TimeValue", np.array([time]))
    return data


def read_by(reader, path):
    reader.SetFileName(path)
    reader.Update()
    return reader.GetOutputDataObject(0)


def facts(name, step, time, positions, cells, point_fields, cell_fields):
    """A line for each field: its range, and a sum in which every value counts by where it is."""
    weights = 2 + np.sin(np.asarray(positions, float) @ [1.3, 2.1, 0.7])
    for on_cells, fields in enumerate([point_fields, cell_fields]):
        for field, values in sorted(fields.items()):
            values = np.asarray(values, float).reshape(len(values), -1)
            items = (values - values.min()) @ np.arange(1, values.shape[1] + 1)
            total = sum(weights[point] * items[cell if on_cells else point]
                        for cell, points in enumerate(cells) for point in points)
            yield f"{name} {step} {time} {len(cells)} {field} {on_cells} " \
                f"{values.min():.17g} {values.max():.17g} {total:.9g}\n"


def facts_of_vtk(name, data, step=0, time=None):
    if data.IsA("vtkMultiBlockDataSet"):
        joiner = vtk.vtkAppendFilter()
        for block in range(data.GetNumberOfBlocks()):
            joiner.AddInputData(data.GetBlock(block))
        joiner.Update()
        data = joiner.GetOutput()
    cells = []
    for cell in range(data.GetNumberOfCells()):
        ids = vtk.vtkIdList()
        data.GetCellPoints(cell, ids)
        cells.append([ids.GetId(i) for i in range(ids.GetNumberOfIds())])
    stated = data.GetFieldData().GetArray("TimeValue")
    if time is None:
        time = stated.GetValue(0) if stated else -1
    fields = [{arrays.GetArrayName(i): vtk_to_numpy(arrays.GetArray(i)) for i in range(arrays.GetNumberOfArrays())
               if arrays.GetArrayName(i) != "vtkGhostType"} for arrays in (data.GetPointData(), data.GetCellData())]
    return facts(name, step, time, [data.GetPoint(i) for i in range(data.GetNumberOfPoints())], cells, *fields)


def facts_of_meshio(name, positions, blocks, point_data, cell_data, step=0, time=-1):
    cells = [cell for block in blocks for cell in block.data]
    return facts(name, step, time, positions, cells, point_data, {k: np.concatenate(v) for k, v in cell_data.items()})


def for_meshio():
    grid = solids(has_polyhedron=False)
    arrays = grid.GetPointData()
    blocks = [("hexahedron", [[0, 1, 4, 3, 6, 7, 10, 9]]), ("pyramid", [[6, 7, 10, 9, 12]]),
              ("tetra", [[7, 8, 10, 13], [8, 11, 10, 5], [1, 2, 4, 8]])]
    return meshio.Mesh(vtk_to_numpy(grid.GetPoints().GetData()), blocks,
                       point_data={name: vtk_to_numpy(arrays.GetArray(name)).copy() for name in ("T", "p")},
                       cell_data={"n": [random.uniform(1e39, 9e39, len(cells)) for _, cells in blocks],
                                  "U": [random.uniform(-1, 2, (len(cells), 3)) for _, cells in blocks]})
