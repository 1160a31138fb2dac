"""Writes the files of an OpenFOAM case, and runs the solver's programs on it."""
import os
import subprocess


def put(path, text, kind="dictionary"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"FoamFile {{ version 2.0; format ascii; class {kind}; object {path.name}; }}\n{text}\n")


def foam(case, command):
    subprocess.run(command.split(), cwd=case, check=True, stdout=subprocess.DEVNULL,
                   env={"WM_PROJECT_DIR": "/usr/share/openfoam", **os.environ, "PWD": str(case)})
