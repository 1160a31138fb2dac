#!/usr/bin/python3
"""Runs OpenFOAM on a flow round a block in a graded, partly refined duct. The answers are `postProcess`'s.

With a folder and a whole number, it keeps the whole case there, on a mesh that is so many times finer.
"""
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from foam_case import foam, put  # noqa: E402

FILES = {
    "system/controlDict": """startFrom latestTime; stopAt endTime; endTime 60; deltaT 1;
writeControl timeStep; writeInterval 60; writeFormat ascii; writePrecision 6;""",
    "system/fvSchemes": """ddtSchemes { default steadyState; } gradSchemes { default Gauss linear; }
divSchemes { default Gauss linear; div(phi,U) bounded Gauss linearUpwind grad(U); }
laplacianSchemes { default Gauss linear corrected; } interpolationSchemes { default linear; }
snGradSchemes { default corrected; }""",
    "system/fvSolution": """solvers { p { solver GAMG; smoother GaussSeidel; tolerance 1e-7; relTol 0.1; }
U { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-8; relTol 0.1; } }
SIMPLE { consistent yes; } relaxationFactors { equations { U 0.8; } }""",
    "system/topoSetDict": """actions (
{ name fluid; type cellSet; action new; source boxToCell; box (1 -1 -1) (1.7 0.45 0.5); }
{ name fluid; type cellSet; action invert; }
{ name fine; type cellSet; action new; source boxToCell; box (0.7 -1 0.2) (2.3 0.7 0.8); });""",
    "constant/transportProperties": "transportModel Newtonian; nu 0.02;",
    "constant/turbulenceProperties": "simulationType laminar;"}


def solve(case, fineness):
    for name, text in FILES.items():
        put(case / name, text)
    put(case / "system/blockMeshDict", f"""
vertices ((0 0 0) (3 0 0) (3 1.2 0) (0 1.2 0) (0 0 1) (3 0 1) (3 1.2 1) (0 1.2 1));
blocks (hex (0 1 2 3 4 5 6 7) ({8 * fineness} {5 * fineness} {4 * fineness}) simpleGrading (1.3 2.5 1.4));
boundary (inlet {{ type patch; faces ((0 4 7 3)); }} outlet {{ type patch; faces ((1 2 6 5)); }}
lid {{ type wall; faces ((3 7 6 2)); }} side {{ type symmetryPlane; faces ((4 5 6 7)); }}
walls {{ type wall; faces ((0 1 5 4) (0 3 2 1)); }});""")
    for command in ("blockMesh", "topoSet", "subsetMesh fluid -patch walls -overwrite", "topoSet",
                    "refineHexMesh fine -overwrite"):
        foam(case, command)
    put(case / "0/U", """dimensions [0 1 -1 0 0 0 0]; internalField uniform (1 0 0); boundaryField {
inlet { type fixedValue; value uniform (1 0.1 0.2); } lid { type fixedValue; value uniform (0.5 0 -0.4); }
outlet { type zeroGradient; } side { type symmetryPlane; } walls { type noSlip; } }""", "volVectorField")
    put(case / "0/p", """dimensions [0 2 -2 0 0 0 0]; internalField uniform 0; boundaryField {
".*" { type zeroGradient; } outlet { type fixedValue; value uniform 0; } side { type symmetryPlane; } }""",
        "volScalarField")
    foam(case, "simpleFoam")
    for function in ("grad(U)", "vorticity", "Q"):
        foam(case, f"postProcess -latestTime -func {function}")
    # GRADIENT's own fields have the first names.
    for old, new in (("grad(U)", "solver_gradient"), ("vorticity", "solver_vorticity"), ("Q", "solver_Q")):
        (case / "60" / old).rename(case / "60" / new)
    shutil.rmtree(case / "0")


def keep(case):
    """The case itself, and foamToVTK's file of its inside, which has the walls' values only at its points."""
    foam(case, "foamToVTK -latestTime -fields (U) -no-boundary")
    shutil.rmtree(HERE / "block", ignore_errors=True)
    mesh = [f"constant/polyMesh/{name}" for name in ("points", "faces", "owner", "neighbour", "boundary")]
    for name in [*mesh, "60/U", "60/solver_vorticity", "60/solver_Q"]:
        (HERE / "block" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(case / name, HERE / "block" / name)
    shutil.copy(next(case.glob("VTK/*/internal.vtu")), HERE)


if len(sys.argv) > 1:
    solve(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
else:
    with tempfile.TemporaryDirectory() as scratch:
        solve(Path(scratch), 1)
        keep(Path(scratch))
