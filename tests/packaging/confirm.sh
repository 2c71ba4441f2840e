#!/bin/sh
# `make confirm` runs this in the build folder, with the tests' names and their environment.
# It runs overlap-info, the tests of a GPU and two short studies, and keeps all in one folder.
# shellcheck disable=SC2317 # step calls the functions
set -u
results=${RESULTS:-confirm-$(date +%Y%m%d-%H%M%S)}
if [ -n "$(ls -A "$results" 2>/dev/null)" ]; then
    echo "'$results' is not empty; name a new folder in RESULTS." >&2
    exit 2
fi
mkdir -p "$results/tests" && results=$(CDPATH='' cd "$results" && pwd) || exit 2
export OVERLAP_REQUIRE_GPU=1 PYTHONDONTWRITEBYTECODE=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 # as for the tests
failed=0 skipped=0 tests_passed=0

say() {
    printf '%s\n' "$*" | tee -a "$results/summary.txt"
}

finish() {
    say "$2"
    echo "The results are in $results. Please send that folder with your report."
    exit "$1"
}

# step NAME LOG COMMAND...
step() {
    name=$1 log=$2
    shift 2
    "$@" >"$results/$log" 2>&1 </dev/null
    case $? in
    0) say "PASS $name" && return 0 ;;
    77) say "SKIP $name; see $log" && skipped=$((skipped + 1)) ;;
    *) say "FAIL $name; see $log" && failed=$((failed + 1)) ;;
    esac
    return 1
}

info() {
    ranks=$1
    shift
    # shellcheck disable=SC2086 # MPIEXEC may have options
    $MPIEXEC -n "$ranks" apps/overlap-info "$@"
}

# NCCL's log names the path of each connection.
info_over_nccl() (
    export NCCL_DEBUG=INFO NCCL_DEBUG_FILE="$results/nccl-%h-%p.log"
    info "$gpus" --device gpu --transport nccl --json >"$results/info.json"
)

# It tries no GPU, since a transport that crashes would leave no count.
count_gpus() {
    info 1 --device cpu --transport mpi --json </dev/null >"$results/probe.json"
    "$PYTHON" -c 'import json, sys
print(json.load(sys.stdin)["places"][0]["visible_gpus"] or 0)' <"$results/probe.json" 2>/dev/null
}

scale() {
    "$PYTHON" apps/overlap-scale "$@"
}

# study KIND SIZE, on 1, 2, 4, ... and all GPUs
study() {
    ranks='' next=1
    while [ "$next" -lt "$gpus" ]; do
        ranks=$ranks$next, next=$((2 * next))
    done
    scale run "--$1" --ranks "$ranks$gpus" --repeats 2 --timeout 300 --launcher "$MPIEXEC" \
        --transport "$transports" --out "$results/$1" -- "$PWD/apps/overlap-jacobi" --device gpu \
        --type f32 --size "$2" --steps 1920
}

# That a build lacks HDF5 or Fortran is no fault of the GPUs, nor that they cannot map each other.
run_test() {
    case $transports:${1##*/} in
    nccl:*-peer*) echo "the peer transport is unavailable; info.txt says why" && return 77 ;;
    esac
    case $1 in
    *.mpi)
        program=$(basename "${1%%-*}")
        echo " $TEST_PROGRAMS " | grep -q "/$program " ||
            { echo "$program is not part of this build" && return 77; }
        ;;
    esac
    "$PYTHON" "$SOURCE/tests/support/runner.py" "$1"
}

report() {
    "$PYTHON" -c 'import matplotlib' || return 77
    scale report "$results/strong" "$results/weak" --out "$results/report"
}

cp config.log "$results/" 2>/dev/null
{ nvidia-smi && nvidia-smi topo -m; } >"$results/nvidia-smi.txt" 2>&1
"$PYTHON" -c 'import numpy, pytest' ||
    finish 1 "NOT CONFIRMED: the tests need Python 3 with NumPy and pytest."
gpus=$(count_gpus)
if [ "${gpus:-0}" -eq 0 ]; then
    info 1 --device gpu </dev/null 2>&1 | tee "$results/info.txt"
    [ -n "$gpus" ] || finish 1 "NOT CONFIRMED: '$MPIEXEC' cannot run overlap-info. info.txt says why."
    finish 1 "NOT CONFIRMED: no GPU was found, so nothing was run. info.txt says why."
elif [ "$gpus" -eq 1 ]; then
    say "Found only ONE GPU. Ranks will share it, which confirms nothing about several."
else
    say "Found $gpus GPUs."
fi

step overlap-info info.txt info "$gpus" --device gpu
step "overlap-info over NCCL, with a GPU for each rank" info.log info_over_nccl
paths=$(cat "$results"/nccl-*.log 2>/dev/null | grep -oE ' via (P2P|SHM|NET)[A-Za-z/]*' | sort -u |
    cut -d ' ' -f 3 | paste -sd ' ')
say "NCCL's paths between ranks: ${paths:-none}"
notes=$(grep '^Note \[' "$results/info.txt") && say "$notes"
case $notes in
*'[no-peer]'*) transports=nccl ;;
*) transports=nccl,peer ;;
esac

for test; do
    case ${test##*/} in
    *-gpu* | *-nccl* | *-peer*)
        step "$test" "tests/${test##*/}.log" run_test "$test" && tests_passed=$((tests_passed + 1))
        ;;
    esac
done
tests_skipped=$skipped

step "the strong study" strong.log study strong "${STUDY_SIZE:-16384}"
step "the weak study" weak.log study weak "${STUDY_SIZE:-16384}"
step "the studies' report" report.log report

tally="tests passed: $tests_passed; skipped: $skipped; failed: $failed"
[ "$failed" -eq 0 ] || finish 1 "NOT CONFIRMED: something failed ($tally)."
[ "$gpus" -gt 1 ] || finish 0 "NOT CONFIRMED: nothing failed, but there is only one GPU ($tally)."
[ "$tests_passed" -gt "$tests_skipped" ] ||
    finish 0 "NOT CONFIRMED: nothing failed, but too few tests ran ($tally)."
finish 0 "CONFIRMED on $gpus GPUs ($tally)."
