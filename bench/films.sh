# shellcheck shell=bash
# Makes the benchmark films' data in $films.
source bench/measure.sh
films=$work/films
[[ -f $films/plate.pvd ]] || "$python" "$shared/make_workloads.py" "$films"
cp bench/scripts/{pile,molecule,isosurface,warp}.osc "$films"

declare -A frames_of=([parts]=240 [atoms]=48 [field]=48 [pile]=120 [molecule]=24 [isosurface]=24 [warp]=24)

# shoot SCRIPT [OPTION]...: measures OSCAR, with its shadows.
shoot() {
    local name
    name=$(basename "$1" .osc)
    measure "$work/$name.mp4" "${frames_of[$name]}" build/oscar "$@" -D shadows=true -o "$work/$name.mp4" --quiet \
        --cache "$work/cache"
}
