# shellcheck shell=bash
# compare LABEL FIRST SECOND: the two commands' times, and the first over the second. They take turns, so that
# a change in the machine's load slows both.
root=$PWD
compare() {
    local runs=${RUNS:-21} work=$root/build/bench side start
    mkdir -p "$work"
    rm -f "$work"/times[23]
    for _ in $(seq "$runs"); do
        for side in 2 3; do
            start=${EPOCHREALTIME/[.,]/}
            ${!side} >/dev/null
            echo $((${EPOCHREALTIME/[.,]/} - start)) >>"$work/times$side"
        done
    done
    paste <(sort -n "$work/times2") <(sort -n "$work/times3") | awk -v label="$1" -v middle=$((runs / 2 + 1)) '
        NR == middle { printf "%-46s %8.1f ms %8.1f ms %6.2f\n", label, $1 / 1000, $2 / 1000, $1 / $2 }'
}
