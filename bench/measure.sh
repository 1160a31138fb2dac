# shellcheck shell=bash
# What the benchmarks of films share. Needs ../shared/bench, and micromamba to install PyVista.
shared=$PWD/../shared/bench
work=$PWD/build/bench
[[ -d $shared ]] || { echo "The workloads and the peer are in $shared, which is missing." >&2; exit 1; }
source bench/peer.sh

# measure FILM FRAMES COMMAND...: prints "seconds megabytes" of the median run. Each starts with an empty cache, and
# must write all its frames.
measure() {
    local film=$1 frames=$2 runs=${RUNS:-3}
    shift 2
    rm -f "$work/times"
    for _ in $(seq "$runs"); do
        rm -rf "$film" "$work/cache"
        /usr/bin/time -f '%e %M' -a -o "$work/times" "$@" 2>"$work/log" || { cat "$work/log" >&2; return 1; }
        [[ $(ffprobe -v error -count_packets -show_entries stream=nb_read_packets -of csv=p=0 "$film") == "$frames" ]] ||
            { echo "$film does not have $frames frames" >&2; return 1; }
    done
    sort -n "$work/times" | awk -v middle=$((runs / 2 + 1)) 'NR == middle { printf "%s %.0f\n", $1, $2 * 1.024 / 1000 }'
}
