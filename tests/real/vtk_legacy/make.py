#!/usr/bin/python3
"""Writes legacy VTK with VTK and meshio, and what VTK's reader finds in it. Run it here, with PYTHONPATH=.."""
import meshio
import vtk
import vtk_meshes as meshes

lines = []


def note(path):
    reader = vtk.vtkDataSetReader()
    reader.ReadAllScalarsOn()
    lines.extend(meshes.facts_of_vtk(path, meshes.read_by(reader, path)))


def write(path, data, is_binary, version):
    data.GetPointData().SetActiveScalars("T")
    data.GetCellData().SetActiveVectors("U")
    data.GetCellData().GetArray("U").SetComponentName(1, "across it")
    kind = {"vtkUnstructuredGrid": vtk.vtkUnstructuredGridWriter, "vtkPolyData": vtk.vtkPolyDataWriter}
    writer = kind.get(data.GetClassName(), vtk.vtkDataSetWriter)()
    writer.SetFileName(path)
    writer.SetInputData(data)
    writer.SetFileType(vtk.VTK_BINARY if is_binary else vtk.VTK_ASCII)
    writer.SetFileVersion(version)
    writer.Write()
    note(path)


write("solids_text.vtk", meshes.with_time(meshes.solids(), 0.125), False, 51)
write("solids_binary.vtk", meshes.with_time(meshes.solids(), 1e-7), True, 42)
write("surface_text.vtk", meshes.surface(), False, 42)
write("surface_binary.vtk", meshes.surface(), True, 51)
write("image.vtk", meshes.image(is_turned=False), True, 51)
write("axes.vtk", meshes.rectilinear(), False, 51)
write("curved.vtk", meshes.curvilinear(), True, 51)
meshio.write("meshio.vtk", meshes.for_meshio())
note("meshio.vtk")
with open("expected.txt", "w") as file:
    file.writelines(lines)
