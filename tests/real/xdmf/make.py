#!/usr/bin/python3
"""Writes XDMF with meshio, and what meshio's readers find in it. Run it here, with PYTHONPATH=.."""
import meshio
import vtk_meshes as meshes

lines = []
for path, data_format in [("text.xdmf", "XML"), ("raw.xdmf", "Binary")]:
    meshio.xdmf.write(path, meshes.for_meshio(), data_format=data_format)
    mesh = meshio.read(path)
    lines.extend(meshes.facts_of_meshio(path, mesh.points, mesh.cells, mesh.point_data, mesh.cell_data))

with meshio.xdmf.TimeSeriesWriter("series.xdmf") as writer:
    mesh = meshes.for_meshio()
    writer.write_points_cells(mesh.points, mesh.cells)
    for time in (0.25, 0.75):
        mesh = meshes.for_meshio()
        writer.write_data(time, point_data=mesh.point_data, cell_data=mesh.cell_data)
with meshio.xdmf.TimeSeriesReader("series.xdmf") as reader:
    points, cells = reader.read_points_cells()
    for step in range(reader.num_steps):
        time, point_data, cell_data = reader.read_data(step)
        lines.extend(meshes.facts_of_meshio("series.xdmf", points, cells, point_data, cell_data, step, time))
with open("expected.txt", "w") as file:
    file.writelines(lines)
