# shellcheck shell=bash
# Builds OSCAR, and sets `python` to one that has PyVista and VTK.
python=${PYVISTA_PYTHON:-$PWD/build/bench/peer/bin/python}
tools/setup release oscar
tools/install-packages ffmpeg time
mkdir -p build/bench
if [[ ! -x $python ]]; then
    command -v micromamba >/dev/null ||
        { echo "Install micromamba, or set PYVISTA_PYTHON to a Python with pyvista and imageio-ffmpeg." >&2; exit 1; }
    micromamba create -y -q -p "$PWD/build/bench/peer" -c conda-forge python=3.12 pyvista imageio imageio-ffmpeg numpy \
        mdanalysis netcdf4 scipy >&2
fi
