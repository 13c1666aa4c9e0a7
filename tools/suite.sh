#!/bin/sh
# Keeps the output of suites that run side by side readable, and lets the rest go on when one fails.
#
#     suite.sh run LOGS NAME COMMAND...   runs a suite, and prints its output in one piece when it ends
#     suite.sh report LOGS NAME...        lists how each ended, and fails unless all passed
set -eu
action=$1 logs=$2
shift 2

run() {
    name=$1
    shift
    mkdir -p "$logs"
    rm -f "$logs/$name.result"
    start=$(date +%s)
    "$@" >"$logs/$name.log" 2>&1 </dev/null && verdict=passed || verdict=FAILED
    times >"$logs/$name.times"
    cpu=$(awk -F '[ms ]+' 'NR == 2 { printf "%d", 60 * ($1 + $3) + $2 + $4 }' "$logs/$name.times")
    printf '%-22s %s %4d s, %4d s of CPU\n' "$name" $verdict $(($(date +%s) - start)) "$cpu" >"$logs/$name.result"
    # Lines of progress are of no use once it has ended.
    flock "$logs" sed -E '1s/^/\n== /; /^(cc|ld|ar) [^ ]*$/d; /^[.s]+ +\[ *[0-9]+%\]$/d' \
        "$logs/$name.result" "$logs/$name.log"
}

report() {
    failed=
    echo
    for name; do
        cat "$logs/$name.result"
        grep -q ' passed ' "$logs/$name.result" || failed="$failed $name"
    done
    [ -z "$failed" ] || { echo "Failed:$failed. The output of each is above, and in $logs." >&2; exit 1; }
}

case $action in
run | report) $action "$@" ;;
*) echo "suite.sh: nothing is known as $action" >&2; exit 2 ;;
esac
