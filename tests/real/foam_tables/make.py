"""OpenFOAM's forces and probes in a cavity, held to the solver's log and to the fields that it writes."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append("..")
from table_answers import Answers  # noqa: E402

CELLS = np.array([5, 4, 3])
SIZE = np.array([0.12, 0.08, 0.04])
PROBED = np.array([[1, 2, 0], [3, 3, 2]])
TIMES = ["0.005", "0.01", "0.015"]
PLACES = " ".join("({} {} {})".format(*(cell + 0.5) * SIZE / CELLS) for cell in PROBED)
DECK = {
    "0/U": """dimensions [0 1 -1 0 0 0 0]; internalField uniform (0 0 0);
        boundaryField { lid { type fixedValue; value uniform (0.8 0 0.1); } walls { type noSlip; } }""",
    "0/p": """dimensions [0 2 -2 0 0 0 0]; internalField uniform 0;
        boundaryField { lid { type zeroGradient; } walls { type zeroGradient; } }""",
    "constant/transportProperties": "nu 0.005;",
    "system/blockMeshDict": """vertices ((0 0 0) (0.12 0 0) (0.12 0.08 0) (0 0.08 0)
        (0 0 0.04) (0.12 0 0.04) (0.12 0.08 0.04) (0 0.08 0.04));
        blocks (hex (0 1 2 3 4 5 6 7) (5 4 3) simpleGrading (1 1 1));
        boundary (lid { type wall; faces ((3 7 6 2)); }
        walls { type wall; faces ((0 4 7 3) (1 2 6 5) (0 1 5 4) (0 3 2 1) (4 5 6 7)); });""",
    "system/fvSchemes": """ddtSchemes { default Euler; } gradSchemes { default Gauss linear; }
        divSchemes { default Gauss linear; } laplacianSchemes { default Gauss linear corrected; }
        interpolationSchemes { default linear; } snGradSchemes { default corrected; }""",
    "system/fvSolution": """solvers { "p.*" { solver PCG; preconditioner DIC; tolerance 1e-9; relTol 0; }
        U { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-9; relTol 0; } }
        PISO { nCorrectors 2; nNonOrthogonalCorrectors 0; pRefCell 0; pRefValue 0; }""",
    "system/controlDict": """startFrom startTime; startTime 0; stopAt endTime; endTime 0.015; deltaT 0.005;
        writeControl timeStep; writeInterval 1; writeFormat ascii; writePrecision 8;
        functions {
            grad { type grad; libs ("libfieldFunctionObjects.so"); field U; result gradU; }
            forces { type forces; libs ("libforces.so"); patches (walls); rho rhoInf; rhoInf 1.2; CofR (0 0 0); }
            probes { type probes; libs ("libsampling.so"); fields (p U gradU); probeLocations (%s); }
        }""" % PLACES,
}


def numbers(text):
    return np.array(text.replace("(", " ").replace(")", " ").split(), float)


def probed(case, field):
    """By time, probe and component."""
    cells = np.ravel_multi_index(PROBED.T, CELLS, order="F")
    lists = [re.search(r"\n\((.*?)\n\)", (case / time / field).read_text(), re.S)[1] for time in TIMES]
    return np.array([numbers(one).reshape(CELLS.prod(), -1)[cells] for one in lists])


answers = Answers()
os.environ.setdefault("WM_PROJECT_DIR", "/usr/share/openfoam")
with tempfile.TemporaryDirectory() as folder:
    case = Path(folder)
    for name, text in DECK.items():
        kind = {"0/U": "volVectorField", "0/p": "volScalarField"}.get(name, "dictionary")
        (case / name).parent.mkdir(exist_ok=True)
        (case / name).write_text(
            f"FoamFile {{ version 2.0; format ascii; class {kind}; object {Path(name).name}; }}\n{text}\n")
    subprocess.run("blockMesh", cwd=case, check=True, capture_output=True)
    log = subprocess.run("icoFoam", cwd=case, check=True, capture_output=True, text=True).stdout
    for path in case.glob("postProcessing/*/*/*"):
        shutil.copy(path, path.name if path.suffix else f"probes_{path.name}")

    for kind in "Total", "Pressure", "Viscous":
        sums = numbers(" ".join(re.findall(kind + r" *: (\(.*\))", log))).reshape(-1, 2, 3)
        for table, data in enumerate(["force.dat", "moment.dat"]):
            for axis in range(3):
                answers.column(data, f"{kind.lower()}_{'xyz'[axis]}", sums[:, table, axis])
    tensor = [f"_{a}{b}" for a in "xyz" for b in "xyz"]
    for field, endings in ("p", [""]), ("U", ["_x", "_y", "_z"]), ("gradU", tensor):
        values = probed(case, field)
        answers.times(f"probes_{field}", numbers(" ".join(TIMES)))
        for probe, part in np.ndindex(values.shape[1:]):
            answers.column(f"probes_{field}", f"probe{probe}{endings[part]}", values[:, probe, part])
