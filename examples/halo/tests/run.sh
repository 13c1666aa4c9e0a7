#!/bin/sh
# Runs the example and its cases under Open MPI on this machine. IXVIEW_TEST_GPU=1 runs only the GPU half.
# Usage: run.sh FOLDER_OF_PROGRAMS
set -eu
programs=$1
example=$(dirname "$0")/..
unset HALO_TRANSPORT

fail() { echo "$*" >&2; exit 1; }

# Messages go through shared memory and the loopback alone. smcuda is a CUDA-aware build's shared memory.
components=$(ompi_info 2>/dev/null || true)
has() { echo "$components" | grep -q "MCA $1: $2 "; }
transports=self,vader
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm OMPI_MCA_coll=^hcoll,ucc OMPI_MCA_oob_tcp_if_include=lo
# Containers often lack ssh, and forbid one process to read another's memory.
if has plm isolated; then export OMPI_MCA_plm=isolated; fi
export OMPI_MCA_btl_vader_single_copy_mechanism=none

# launch RANKS PROGRAM ARGUMENT...; a deadlock ends at the timeout.
launch() {
    timeout -k 5 120 ${MPIRUN:-mpirun} --oversubscribe --bind-to none --mca btl $transports \
        --mca mpi_yield_when_idle 1 -n "$@" </dev/null
}

# solve DEVICE PATH SHARE...; PATH is the one that it must report, as a pattern.
solve() {
    device=$1 path=$2
    shift 2
    output=$(launch $# "$programs/halo" "$device" "$@") || fail "halo $device $* failed: $output"
    echo "$output" | grep -q 'A step failed on rank .*index 1536' || fail "no bad index was reported: $output"
    result=$(echo "$output" | grep "$path: the result matches") || fail "expected $path: $output"
    echo "Shares $*: $result"
}

# The share of 1 in 61 is less than a line of the mesh, so the rank before it has ghosts of two owners.
solve_all() {
    solve "$1" "$2" 1
    solve "$1" "$2" 1 3
    solve "$1" "$2" 0 5 2
    solve "$1" "$2" 40 1 0 20
}

# refuses TEXT RANKS PROGRAM ARGUMENT...
refuses() {
    text=$1
    shift
    status=0
    output=$(launch "$@" 2>&1) || status=$?
    [ $status = 1 ] && echo "$output" | grep -q "$text" || fail "expected \"$text\", got $status: $output"
}

no_gpu=$("$programs/cases" why-no-gpu)

if [ "${IXVIEW_TEST_GPU:-}" != 1 ]; then
    sample=$(sed -n '/^```c$/,/^```$/{/^```/!p}' "$example/../../docs/mpi.md")
    [ "$sample" = "$(sed -n '/^static bool step(/,/^}/p' "$example/main.c")" ] ||
        fail "the sample in docs/mpi.md is not main.c's step"
    solve_all cpu direct
    (export HALO_TRANSPORT=staged && solve_all cpu staged)
    for ranks in 1 2 3 4; do launch $ranks "$programs/cases" cpu; done
    refuses usage: 2 "$programs/halo" cpu 0 0
    [ -z "$no_gpu" ] || refuses "rank 1 failed" 1 "$programs/halo" cpu : -n 1 "$programs/halo" gpu
fi

if [ -z "$no_gpu" ]; then
    if has btl smcuda; then transports=$transports,smcuda; fi
    solve_all gpu 'GPU, [a-z]*'
    launch 4 "$programs/cases" gpu
elif [ "${IXVIEW_TEST_GPU:-}" = 1 ]; then
    fail "IXVIEW_TEST_GPU=1, but: $no_gpu"
else
    echo "skipped the halo on a GPU: $no_gpu"
fi
