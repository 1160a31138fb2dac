#!/usr/bin/env python3
"""Write a large OpenFOAM case with OpenFOAM's own programs: foam_cases.py DIR NAME [CELLS].

DIR/NAME/flow.foam gets four steps of the flow of make_large.py, which is looked for in $OSCAR_SHARED/bench, or else
in ../shared/bench. OpenFOAM's programs must be on PATH. NAME is one of

  ascii       1 million hexahedra as text, from foamFormatConvert
  decomposed  2 million hexahedra on 8 processors, from decomposePar
  snappy      500,000 cells round a sphere, with polyhedra where the refinement changes, from snappyHexMesh
"""
import importlib
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.dont_write_bytecode = True
sys.path.append(str(Path(os.environ.get("OSCAR_SHARED", Path(__file__).resolve().parents[3] / "shared")) / "bench"))
large = importlib.import_module("make_large")

STEPS = 4


def put(case: Path, name: str, text: str) -> None:
    (case / "system").mkdir(parents=True, exist_ok=True)
    (case / "system" / name).write_bytes(large.header("dictionary", name, "ascii") + text.encode() + b"\n")


def control(case: Path, form: str) -> None:
    put(case, "controlDict", "startFrom startTime; startTime 0; stopAt endTime; endTime 4; deltaT 1;\n"
        f"writeControl timeStep; writeInterval 1; writeFormat {form}; writePrecision 6;")
    put(case, "fvSchemes", "gradSchemes {} divSchemes {} laplacianSchemes {}")
    put(case, "fvSolution", "")


def foam(case: Path, command: str) -> None:
    program = shutil.which(command.split()[0])
    if program is None:
        sys.exit(f"OpenFOAM's {command.split()[0]} is not on PATH")
    # Conda has OpenFOAM's etc/ beside bin/, and Debian has it under /usr/share.
    prefix = Path(program).parents[1]
    home = prefix if (prefix / "etc/controlDict").exists() else Path("/usr/share/openfoam")
    subprocess.run(command.split(), cwd=case, check=True, stdout=subprocess.DEVNULL,
                   env={"WM_PROJECT_DIR": str(home), **os.environ, "PWD": str(case)})


def write_ascii(case: Path, cells: float) -> None:
    large.write_flow(case, cells, STEPS)
    control(case, "ascii")
    foam(case, "foamFormatConvert -constant -time 1:")


def write_decomposed(case: Path, cells: float) -> None:
    large.write_flow(case, cells, STEPS)
    control(case, "binary")
    put(case, "decomposeParDict", "numberOfSubdomains 8; method hierarchical; coeffs { n (2 2 2); }")
    foam(case, "decomposePar -time 1:")
    for name in ("constant", *(str(step + 1) for step in range(STEPS))):
        shutil.rmtree(case / name)


def cell_centres(case: Path) -> NDArray[np.float64]:
    foam(case, "postProcess -constant -func writeCellCentres")
    file = next(case.glob("*/C"))
    count, _, values = file.read_bytes().partition(b"List<vector>")[2].partition(b"(")
    for written in file.parent.glob("C*"):
        written.unlink()
    return np.frombuffer(values, "<f8", 3 * int(count)).reshape(-1, 3)


def write_fields(case: Path, centres: NDArray[np.float64]) -> None:
    x, y, z = centres.T
    for step in range(STEPS):
        t = 0.3 * step
        velocity = np.column_stack([np.sin(2 * x + t) * np.cos(2 * y) * np.cos(2 * z) + 0.3 * np.sin(3 * z + t),
                                    -np.cos(2 * x + t) * np.sin(2 * y) * np.cos(2 * z) + 0.3 * np.sin(3 * x),
                                    0.3 * np.cos(3 * y + t)])
        (case / str(step + 1)).mkdir()
        for name, kind, unit, values in (("U", "Vector", "1 -1", velocity),
                                         ("p", "Scalar", "2 -2", -0.5 * (velocity ** 2).sum(1))):
            (case / str(step + 1) / name).write_bytes(
                large.header(f"vol{kind}Field", name)
                + f"dimensions [0 {unit} 0 0 0 0];\ninternalField nonuniform List<{kind.lower()}> ".encode()
                + large.listed(values) + b";\nboundaryField{walls{type zeroGradient;} body{type zeroGradient;}}\n")


def write_snappy(case: Path, cells: float) -> None:
    # Refinement adds about two fifths to the cells of the background.
    side = round((cells / 1.4) ** (1 / 3))
    corners = " ".join(f"({x * math.tau} {y * math.tau} {z * math.tau})"
                       for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
    control(case, "binary")
    put(case, "blockMeshDict", f"""vertices ({corners});
blocks (hex (0 1 2 3 4 5 6 7) ({side} {side} {side}) simpleGrading (1 1 1));
boundary (walls {{ type patch; faces ((0 4 7 3) (1 2 6 5) (0 1 5 4) (3 7 6 2) (0 3 2 1) (4 5 6 7)); }});""")
    put(case, "snappyHexMeshDict", """castellatedMesh true; snap true; addLayers false; mergeTolerance 1e-6;
geometry { body { type sphere; origin (2.3 3.6 2.8); radius 0.9; }
           wake { type box; min (2.3 2.7 1.9); max (5.4 4.6 3.6); } }
castellatedMeshControls { maxLocalCells 200000000; maxGlobalCells 200000000; minRefinementCells 10;
    nCellsBetweenLevels 2; features (); resolveFeatureAngle 30; allowFreeStandingZoneFaces true;
    refinementSurfaces { body { level (2 2); } } refinementRegions { wake { mode inside; levels ((1 1)); } }
    locationInMesh (0.513 0.527 0.541); }
snapControls { nSmoothPatch 1; tolerance 2; nSolveIter 5; nRelaxIter 2; }
addLayersControls {}
meshQualityControls { maxNonOrtho 65; maxBoundarySkewness 20; maxInternalSkewness 4; maxConcave 80; minVol 1e-13;
    minTetQuality -1e30; minArea -1; minTwist 0.02; minDeterminant 0.001; minFaceWeight 0.05; minVolRatio 0.01;
    minTriangleTwist -1; nSmoothScale 4; errorReduction 0.75; }""")
    foam(case, "blockMesh")
    foam(case, "snappyHexMesh -overwrite")
    centres = cell_centres(case)
    shutil.rmtree(case / "0", ignore_errors=True)
    write_fields(case, centres)
    (case / "flow.foam").touch()


def main(folder: str, name: str, cells: str = "") -> None:
    write, usual = {"ascii": (write_ascii, 1e6), "decomposed": (write_decomposed, 2e6),
                    "snappy": (write_snappy, 5e5)}[name]
    case = Path(folder).resolve() / name
    shutil.rmtree(case, ignore_errors=True)
    write(case, float(cells or usual))


if __name__ == "__main__":
    main(*sys.argv[1:])
