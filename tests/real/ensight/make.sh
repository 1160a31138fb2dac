#!/bin/sh
# These are foamToEnsight's copies of OpenFOAM's skewed solid, so one run makes both.
exec "$(dirname "$0")/../openfoam/make.py"
