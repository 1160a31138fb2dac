#!/usr/bin/python3
"""Writes VTK XML with VTK and meshio, and what VTK's readers find in it. Run it here, with PYTHONPATH=.."""
import meshio
import vtk
import vtk_meshes as meshes
from vtk.util.vtkAlgorithm import VTKPythonAlgorithmBase

TYPES = {"vtu": "UnstructuredGrid", "vtp": "PolyData", "vti": "ImageData", "vtr": "RectilinearGrid",
         "vts": "StructuredGrid", "vtm": "MultiBlockData"}
lines = []


def class_for(path, role):
    ending = path.split(".")[1]
    return getattr(vtk, "vtkXML" + "P" * (len(ending) - 3) + TYPES[ending[-3:]] + role)()


class Pieces(VTKPythonAlgorithmBase):
    """Gives a writer the part of a grid that it asks for."""

    def __init__(self, grid):
        super().__init__(nInputPorts=0, outputType=grid.GetClassName())
        self.grid = grid

    def RequestInformation(self, request, inputs, outputs):
        info = outputs.GetInformationObject(0)
        info.Set(vtk.vtkStreamingDemandDrivenPipeline.WHOLE_EXTENT(), self.grid.GetExtent(), 6)
        info.Set(vtk.vtkAlgorithm.CAN_PRODUCE_SUB_EXTENT(), 1)
        return 1

    def RequestData(self, request, inputs, outputs):
        info = outputs.GetInformationObject(0)
        piece = vtk.vtkDataObject.GetData(info)
        piece.DeepCopy(self.grid)
        piece.Crop(info.Get(vtk.vtkStreamingDemandDrivenPipeline.UPDATE_EXTENT()))
        return 1


def write(path, data, *settings, pieces=1, ghosts=0):
    writer = class_for(path, "Writer")
    writer.SetFileName(path)
    source = Pieces(data) if pieces > 1 else None
    if source:
        writer.SetInputConnection(source.GetOutputPort())
        writer.SetNumberOfPieces(pieces)
        writer.SetGhostLevel(ghosts)
    else:
        writer.SetInputData(data)
    if ".p" in path:
        writer.SetEndPiece(pieces - 1)
    for setting in settings:
        getattr(writer, setting)()
    writer.Write()
    note(path)


def note(path):
    lines.extend(meshes.facts_of_vtk(path, meshes.read_by(class_for(path, "Reader"), path)))


RAW, PLAIN, BIG, WIDE = "EncodeAppendedDataOff", "SetCompressorTypeToNone", "SetByteOrderToBigEndian", \
    "SetHeaderTypeToUInt64"
write("text.vtu", meshes.with_time(meshes.solids(), 0.125), "SetDataModeToAscii")
write("inline.vtu", meshes.with_time(meshes.solids(), 1e-7), "SetDataModeToBinary", PLAIN, WIDE)
write("lzma.vtu", meshes.with_time(meshes.solids(), 2.5), "SetCompressorTypeToLZMA", BIG)
write("raw.vtp", meshes.with_time(meshes.surface(), 0.3), RAW, PLAIN, BIG, WIDE)
write("lz4.vti", meshes.image(), RAW, "SetCompressorTypeToLZ4")
write("zlib.vtr", meshes.rectilinear(), "SetDataModeToBinary", BIG)
write("pieces.vts", meshes.curvilinear(), RAW, pieces=2)
write("image.pvti", meshes.image(is_turned=False), RAW, pieces=3)
write("axes.pvtr", meshes.rectilinear(), RAW, pieces=2, ghosts=1)
write("curved.pvts", meshes.curvilinear(), RAW, pieces=2)
blocks = vtk.vtkMultiBlockDataSet()
blocks.SetBlock(0, meshes.solids(has_polyhedron=False))
blocks.SetBlock(1, meshes.surface())
write("blocks.vtm", blocks, RAW)
meshio.write("meshio.vtu", meshes.for_meshio())
note("meshio.vtu")
with open("expected.txt", "w") as file:
    file.writelines(lines)
