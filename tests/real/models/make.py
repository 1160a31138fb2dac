"""VTK and meshio write one lumpy solid in each format of models, held to the triangles that they were given."""
import sys

import meshio
import numpy
import vtk
from vtk.util.numpy_support import vtk_to_numpy

sys.path.append("..")
from script_answers import Answers, measures_of  # noqa: E402

QUESTION = "m.bounds, m.area, m.volume"
ball = vtk.vtkSphereSource()
ball.SetThetaResolution(5)
ball.SetPhiResolution(5)
ball.Update()
solid = ball.GetOutput()
solid.GetPointData().Initialize()
points = vtk_to_numpy(solid.GetPoints().GetData())
points[:] = points * numpy.random.default_rng(12).uniform(0.7, 1.3, (len(points), 1)) * [3, 5, 2] + [-7, 2, 11]
triangles = vtk_to_numpy(solid.GetPolys().GetData()).reshape(-1, 4)[:, 1:]
answers = Answers()

for name, writer, setting in (("text.stl", vtk.vtkSTLWriter(), "SetFileTypeToASCII"),
                              ("binary.stl", vtk.vtkSTLWriter(), "SetFileTypeToBinary"),
                              ("text.ply", vtk.vtkPLYWriter(), "SetFileTypeToASCII"),
                              ("big_endian.ply", vtk.vtkPLYWriter(), "SetDataByteOrderToBigEndian"),
                              ("vtk.obj", vtk.vtkOBJWriter(), "Modified"), ("vtk.g", vtk.vtkBYUWriter(), "Modified")):
    (writer.SetGeometryFileName if name == "vtk.g" else writer.SetFileName)(name)
    getattr(writer, setting)()
    writer.SetInputData(solid)
    writer.Write()
    answers.model(name, QUESTION, measures_of(points, triangles), 1e-3)
for name in ("meshio.ply", "meshio.obj"):
    meshio.write_points_cells(name, points.astype(float), [("triangle", triangles.astype("int32"))])
    answers.model(name, QUESTION, measures_of(points, triangles))

# The exporters of scenes also write where the solid is put. They need a window, so run this under xvfb-run.
mapper, actor, renderer, window = vtk.vtkPolyDataMapper(), vtk.vtkActor(), vtk.vtkRenderer(), vtk.vtkRenderWindow()
mapper.SetInputData(solid)
actor.SetMapper(mapper)
actor.SetScale(1.5, 0.5, 2)
actor.SetOrientation(20, -35, 70)
actor.SetPosition(1, -4, 2)
renderer.AddActor(actor)
window.AddRenderer(renderer)
placed = [actor.GetMatrix().MultiplyPoint([*point, 1])[:3] for point in points]
gltf = vtk.vtkGLTFExporter()
gltf.InlineDataOn()
for name, exporter in (("scene.wrl", vtk.vtkVRMLExporter()), ("scene.gltf", gltf), ("scene.rib", vtk.vtkRIBExporter())):
    exporter.SetFilePrefix("scene") if name == "scene.rib" else exporter.SetFileName(name)
    exporter.SetRenderWindow(window)
    exporter.Write()
    answers.model(name, "m.bounds, m.area", measures_of(placed, triangles)[:7], 5e-3)
