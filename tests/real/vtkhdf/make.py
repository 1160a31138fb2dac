#!/usr/bin/python3
"""Writes VTKHDF with h5py, since VTK 9.1 has no writer, and what VTK's reader finds in it.

Run it here, with PYTHONPATH=..
"""
import h5py
import numpy as np
import vtk
import vtk_meshes as meshes
from vtk.util.numpy_support import vtk_to_numpy


def add_fields(top, parts, shapes=None):
    for group in ("PointData", "CellData"):
        arrays = [getattr(part, "Get" + group)() for part in parts]
        for name in (arrays[0].GetArrayName(i) for i in range(arrays[0].GetNumberOfArrays())):
            values = np.concatenate([vtk_to_numpy(one.GetArray(name)) for one in arrays])
            top[f"{group}/{name}"] = values.reshape(shapes[group] + values.shape[1:]) if shapes else values


with h5py.File("parts.vtkhdf", "w") as file:
    top = file.create_group("VTKHDF")
    top.attrs["Version"] = [1, 0]
    parts = [meshes.solids(has_polyhedron=False) for _ in range(2)]
    vtk_to_numpy(parts[1].GetPoints().GetData())[:] += (5, 0.5, 0)
    top["NumberOfPoints"] = [part.GetNumberOfPoints() for part in parts]
    top["NumberOfCells"] = [part.GetNumberOfCells() for part in parts]
    top["NumberOfConnectivityIds"] = [part.GetCells().GetNumberOfConnectivityIds() for part in parts]
    for name, array_of in [("Points", lambda part: part.GetPoints().GetData()),
                           ("Types", lambda part: part.GetCellTypesArray()),
                           ("Offsets", lambda part: part.GetCells().GetOffsetsArray()),
                           ("Connectivity", lambda part: part.GetCells().GetConnectivityArray())]:
        top[name] = np.concatenate([vtk_to_numpy(array_of(part)) for part in parts])
    add_fields(top, parts)

with h5py.File("image.vtkhdf", "w") as file:
    top = file.create_group("VTKHDF")
    image = meshes.image(extent=(0, 4, 0, 2, 0, 1))
    image.GetCellData().Initialize()  # VTK 9.1 reads only an image's point data
    top.attrs.update(Version=[1, 0], WholeExtent=image.GetExtent(), Origin=image.GetOrigin(),
                     Spacing=image.GetSpacing(), Direction=[0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1])
    add_fields(top, [image], {"PointData": (2, 3, 5)})

# VTK 9.1 reads neither steps nor polyhedra, so these two are held to their known shapes.
with h5py.File("static.vtkhdf", "w") as file:
    top = file.create_group("VTKHDF")
    top.attrs.update(Version=[2, 0], Type=np.bytes_("PolyData"))
    flat = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (4, 0, 0), (4, 1, 0), (2, 1, 0)], float)
    top.update({"NumberOfPoints": [3, 4] * 2, "Points": np.concatenate([flat, flat + (0, 0, 1)]),
                "Polygons/NumberOfCells": [1, 1] * 2, "Polygons/NumberOfConnectivityIds": [3, 4] * 2,
                "Polygons/Offsets": [0, 3, 0, 4], "Polygons/Connectivity": [0, 1, 2, 0, 1, 2, 3],
                "CellData/c": [1, 2, 3, 4], "Steps/CellDataOffsets/c": [0, 2], "Steps/Values": [0.0, 1.0],
                "Steps/NumberOfParts": [2, 2], "Steps/PartOffsets": [0, 2], "Steps/PointOffsets": [0, 7],
                "Steps/CellOffsets": np.zeros((2, 4), int), "Steps/ConnectivityIdOffsets": np.zeros((2, 4), int)})

with h5py.File("polyhedron.vtkhdf", "w") as file:
    top = file.create_group("VTKHDF")
    top.attrs.update(Version=[2, 5], Type=np.bytes_("UnstructuredGrid"))
    top.update(NumberOfPoints=[4], Points=np.eye(4, 3), NumberOfCells=[1], Types=[42], Offsets=[0, 4],
               NumberOfConnectivityIds=[4], Connectivity=[0, 1, 2, 3], NumberOfFaces=[4], FaceOffsets=[0, 3, 6, 9, 12],
               NumberOfFaceConnectivityIds=[12], FaceConnectivity=[0, 1, 2, 3, 1, 0, 3, 2, 1, 3, 0, 2],
               NumberOfPolyhedronToFaceIds=[4], PolyhedronToFaces=[2, 0, 3, 1], PolyhedronOffsets=[0, 4])

with open("expected.txt", "w") as file:
    for path in ("parts.vtkhdf", "image.vtkhdf"):
        data = meshes.read_by(vtk.vtkHDFReader(), path)
        if data.IsA("vtkImageData"):  # the reader sets the direction, but does not apply it to the points
            direction = vtk.vtkMatrix3x3()
            direction.DeepCopy(data.GetDirectionMatrix())
            data.SetDirectionMatrix(direction)
        file.writelines(meshes.facts_of_vtk(path, data))
