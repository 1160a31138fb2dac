#!/usr/bin/python3
"""Runs OpenFOAM on skewed meshes. The answers are foamToVTK's, and the solver's own von Mises stress.

It also makes ../ensight, with foamToEnsight.
"""
import random
import shutil
import sys
import tempfile
from pathlib import Path

import vtk
from vtk.util.numpy_support import vtk_to_numpy

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from foam_case import foam, put  # noqa: E402

PARTS = {1: [""], 3: [".x", ".y", ".z"], 6: [".xx", ".yy", ".zz", ".xy", ".yz", ".xz"],
         9: [f".{a}{b}" for a in "xyz" for b in "xyz"]}
SCHEMES = """d2dt2Schemes { default steadyState; } ddtSchemes { default steadyState; }
gradSchemes { default leastSquares; } divSchemes { default Gauss linear; }
laplacianSchemes { default Gauss linear corrected; } interpolationSchemes { default linear; }
snGradSchemes { default corrected; }"""
random.seed(1)


def control(case, form):
    put(case / "system/controlDict", f"""startFrom startTime; startTime 0; stopAt endTime; endTime 2; deltaT 1;
writeControl timeStep; writeInterval 2; writeFormat {form}; writePrecision 8;""")


def mesh(case, vertices, block, patches):
    control(case, "ascii")
    put(case / "system/fvSchemes", SCHEMES)
    put(case / "system/fvSolution", """solvers { "(D|T)" { solver PCG; preconditioner DIC; tolerance 1e-9; } }
stressAnalysis { compactNormalStress yes; nCorrectors 20; D 1e-6; }""")
    put(case / "system/blockMeshDict", f"vertices ({vertices}); blocks ({block}); boundary ({patches});")
    foam(case, "blockMesh")


def keep(case, copy, *patterns):
    shutil.rmtree(copy, ignore_errors=True)
    for path in (path for pattern in patterns for path in case.glob(pattern) if path.is_file()):
        if "Addressing" not in path.name:
            (copy / path.relative_to(case)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy / path.relative_to(case))


def answers(case, names, parts):
    """For each part and component, the least and the greatest value on cells."""
    foam(case, "foamToVTK -latestTime -ascii")
    lines = []
    for part in parts:
        is_inside = part == "internalMesh"
        reader = vtk.vtkXMLUnstructuredGridReader() if is_inside else vtk.vtkXMLPolyDataReader()
        reader.SetFileName(str(next(case.glob("VTK/*/internal.vtu" if is_inside else f"VTK/*/boundary/{part}.vtp"))))
        reader.Update()
        for name, quantity in names.items():
            values = vtk_to_numpy(reader.GetOutput().GetCellData().GetArray(name))
            values = values.reshape(len(values), -1)
            for column, end in zip(values.T, PARTS[values.shape[1]]):
                lines.append(f"{part} cell:{quantity}{end} {column.min():.6g} {column.max():.6g}\n")
    return "".join(lines)


def solid(case):
    mesh(case, "(0 0 0) (3 .2 .1) (3.3 1.4 0) (.1 1 .2) (0 .1 .8) (2.8 0 1.2) (3 1.1 1) (.2 1.2 .9)",
         "hex (0 1 2 3 4 5 6 7) (3 2 2) simpleGrading (2 1 1)",
         """held { type wall; faces ((0 4 7 3)); } pulled { type patch; faces ((1 2 6 5)); }
         free { type patch; faces ((0 1 5 4) (3 7 6 2) (0 3 2 1) (4 5 6 7)); }""")
    put(case / "constant/mechanicalProperties", """rho { type uniform; value 1; } nu { type uniform; value 0.3; }
E { type uniform; value 1000; } planeStress no;""")
    put(case / "constant/thermalProperties", "thermalStress no;")
    traction = "type tractionDisplacement; pressure uniform 0; value uniform (0 0 0); traction uniform"
    put(case / "0/D", f"""dimensions [0 1 0 0 0 0 0]; internalField uniform (0 0 0);
boundaryField {{ held {{ type fixedValue; value uniform (0 0 0); }}
pulled {{ {traction} (5 3 -2); }} free {{ {traction} (0 0 0); }} }}""", "volVectorField")
    foam(case, "solidDisplacementFoam")
    shutil.rmtree(case / "0")
    text = answers(case, {"D": "D", "sigma": "sigma"}, ["internalMesh", "held", "pulled"])
    text += answers(case, {"sigmaEq": "sigma.mises"}, ["internalMesh"])
    (HERE / "solid.txt").write_text(text)
    keep(case, HERE / "solid", "system/controlDict", "constant/polyMesh/*", "2/D", "2/sigma")

    (HERE / "../ensight/solid.txt").write_text(text)
    for form, option in (("ascii", "-ascii"), ("binary", "")):
        foam(case, f"foamToEnsight -name {form} {option}")
        keep(case / form, HERE / "../ensight" / form, "*.case", "geometry", "data/*/*")

    control(case, "binary")
    put(case / "system/decomposeParDict", "numberOfSubdomains 2; method simple; coeffs { n (1 2 1); }")
    for name, option in (("decomposed", ""), ("collated", "-fileHandler collated")):
        foam(case, f"decomposePar -force -latestTime {option}")
        keep(case, HERE / name, "processor*/constant/polyMesh/*", "processor*/2/D", "processor*/2/sigma")


def random_fields(case, cells, conditions):
    for name, kind, width in (("T", "Scalar", 1), ("U", "Vector", 3), ("S", "SymmTensor", 6), ("G", "Tensor", 9)):
        def item():
            numbers = " ".join(str(random.randint(-99, 99)) for _ in range(width))
            return numbers if width == 1 else f"({numbers})"
        (case / "0/include").mkdir(parents=True, exist_ok=True)
        (case / "0/include" / name).write_text(f"given {{ slope {item()}; level {item()}; }}\n")
        put(case / "0" / name, f"""#include "include/{name}"
dimensions [0 0 0 0 0 0 0];
internalField nonuniform List<{kind[0].lower() + kind[1:]}> {cells}({" ".join(item() for _ in range(cells))});
boundaryField {{
#includeEtc "caseDicts/setConstraintTypes"
{conditions} }}""", f"vol{kind}Field")


def unstated(case, cells, conditions, patches):
    """Patches that state no value, which foamToVTK works out."""
    random_fields(case, cells, conditions)
    (HERE / f"{case.name}.txt").write_text(answers(case, {name: name for name in "TUSG"}, patches))
    keep(case, HERE / case.name, "constant/polyMesh/*", "0/*", "0/include/*")


def duct(case):
    mesh(case, "(0 0 0) (3 .5 0) (3.4 1.9 0) (.4 1.4 0) (.2 .1 1) (3.2 .6 1.3) (3.6 2 1.3) (.6 1.5 1)",
         "hex (0 1 2 3 4 5 6 7) (2 2 2) simpleGrading (2 3 1)",
         """inlet { type patch; faces ((0 4 7 3)); } outlet { type patch; faces ((1 2 6 5)); }
         near { type cyclic; neighbourPatch far; faces ((0 1 5 4)); }
         far { type cyclic; neighbourPatch near; faces ((3 7 6 2)); }
         floor { type symmetryPlane; faces ((0 3 2 1)); } lid { type wall; faces ((4 5 6 7)); }""")
    unstated(case, 8, """".*" { type zeroGradient; } wall { type slip; }
"(in|up)let" { type fixedValue; value uniform $:given.level; }
outlet { type fixedGradient; gradient uniform $:given.slope; }""", ["inlet", "outlet", "near", "floor", "lid"])


def wedge(case):
    mesh(case, "(0 0 0) (2 0 0) (2 1.5 -.06) (0 1 -.04) (2 1.5 .06) (0 1 .04)",
         "hex (0 1 2 3 0 1 4 5) (2 2 1) simpleGrading (2 1 1)",
         """back { type wedge; faces ((0 3 2 1)); } front { type wedge; faces ((0 1 4 5)); }
         side { type patch; faces ((0 0 5 3) (1 2 4 1)); } rim { type patch; faces ((3 5 4 2)); }""")
    unstated(case, 4, """side { type fixedGradient; gradient uniform $:given.slope; }
rim { type inletOutlet; inletValue uniform $:given.level; }""", ["front", "side", "rim"])


with tempfile.TemporaryDirectory() as scratch:
    for make in (solid, duct, wedge):
        make(Path(scratch) / make.__name__)
