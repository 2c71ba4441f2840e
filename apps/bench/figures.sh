#!/bin/sh
# `make bench` runs this in the build folder, with the tests' environment. It takes the GPU's figures
# of docs/performance.md, in the parts that its arguments name or else in all.
# shellcheck disable=SC2317 # a part's name calls its function
set -u
all='targets long startup tuner predictions rules steps apps volumes exchanges overlap'
all="$all timeout timers python reductions calls choices wide"
parts=${*:-$all}
for part in $parts; do
    case " $all " in
    *" $part "*) ;;
    *) echo "There is no part '$part'; PARTS takes: $all" >&2 && exit 2 ;;
    esac
done
results=${RESULTS:-bench-$(date +%Y%m%d-%H%M%S)}
if [ -n "$(ls -A -- "$results" 2>/dev/null)" ]; then
    echo "'$results' is not empty; name a new folder in RESULTS." >&2
    exit 2
fi
mkdir -p -- "$results" && results=$(CDPATH='' cd -- "$results" && pwd) || exit 2
export OVERLAP_DEVICE=gpu PYTHONDONTWRITEBYTECODE=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 # as for the tests

run() {
    printf '\n$ %s\n' "$*"
    "$@" </dev/null 2>&1 || echo "FAILED with status $?: $*" | tee -a "$results/failures.txt"
}

launch() {
    # shellcheck disable=SC2086 # MPIEXEC may have options
    run $MPIEXEC -n 1 "$@"
}

bench() {
    launch apps/overlap-bench "$@"
}

# app NAME OPTION..., three times for a median
app() {
    name=$1
    shift
    for _ in 1 2 3; do launch "apps/overlap-$name" --random 1 --json "$@"; done
}

has_module() {
    "$PYTHON" -c "import importlib.util as i; exit(not i.find_spec('$1'))" && return
    echo "SKIPPED: what needs the Python module $1"
    return 1
}

part_machine() {
    launch apps/overlap-info --transport nccl
}

part_targets() {
    bench targets
}

part_long() {
    bench targets --rule polybench --type f64 --size 16384 --steps 9600 --no-baseline
    app jacobi --problem polybench --size 16384 --steps 960
}

# NVRTC also keeps its results in the driver's cache, so that one starts empty too.
start_twice() (
    caches=$(mktemp -d "$results/caches.XXXXXX") || exit
    export OVERLAP_CACHE_DIR="$caches/rules" CUDA_CACHE_PATH="$caches/driver"
    for state in empty filled; do
        printf '\nWith the caches %s:' $state
        launch apps/overlap-jacobi --size 16384 --steps 96 --json "$@"
    done
    rm -rf "$caches"
)

part_startup() {
    start_twice --problem polybench
    start_twice --loopback
    start_twice --loopback --type f32 --tol 1e-30
}

part_tuner() {
    set -- rules --no-baseline --tune 10
    bench "$@" --rule polybench,box,star-text --type f64
    bench "$@" --rule wave8 --type f32
}

# predict NAME RANKS SIZE DELAY BANDWIDTH, where NAME starts with the kind of study
predict() {
    run "$PYTHON" apps/overlap-scale predict "--${1%-*}" --ranks "$2" --delay "$4" --bandwidth "$5" \
        --repeats 2 --no-timers --launcher "$MPIEXEC" --out "$results/$1" \
        -- "$PWD/apps/overlap-jacobi" --type f32 --random 1 --steps 4800 --size "$3"
}

part_predictions() {
    predict strong 2,4,8,16,32,64,128,256,1024,4096 16384 5us 25GB/s
    predict strong-fast 8 16384 3us 300GB/s
    predict weak 2,4,8,16,64,256,4096 16386x16384 5us 25GB/s
    has_module matplotlib || return
    run "$PYTHON" apps/overlap-scale report "$results/strong" "$results/weak" --out "$results/report"
}

part_rules() {
    bench rules --no-baseline --steps 192
    bench rules --no-baseline --steps 24 --fuse 1
}

part_steps() {
    bench steps
}

# The low frequencies keep the sources on for the whole run.
part_apps() (
    has_module numpy || exit
    inputs=$(mktemp -d "$results/inputs.XXXXXX") || exit
    run "$PYTHON" -c "import sys, numpy as np; random = np.random.default_rng(1); \
np.save(sys.argv[1], random.uniform(1, 3, (8192, 8192)).astype('f4')); \
np.save(sys.argv[2], random.uniform(1500, 4500, (751, 2301)).astype('f4'))" \
        "$inputs/permittivity.npy" "$inputs/velocity.npy"
    seq -f %g,8 200 8 8992 >"$inputs/receivers.txt"
    for type in f32 f64; do
        app fdtd --type $type --steps 4800 --frequency 1e8 --permittivity "$inputs/permittivity.npy"
        app lbm --type $type --steps 1200 --size 8192
    done
    for cells in 0 20; do
        app wave --type f32 --steps 9600 --frequency 0.1 --size 8192 --absorb $cells
    done
    set -- wave --type f32 --steps 6000 --order 8 --velocity "$inputs/velocity.npy" --spacing 4 \
        --frequency 20 --source 4600,8
    app "$@"
    app "$@" --receivers "$inputs/receivers.txt" --traces "$inputs/traces.npy"
    rm -rf "$inputs"
)

part_volumes() {
    bench volumes --rule heat,laplace
    bench volumes --rule box --type f64
    bench volumes --rule wave8v,fdtd,lbm --type f32
    set -- volumes --rule heat --no-baseline
    bench "$@" --size 384,509x521x499,1024x384x400,385x401x1031
    bench volumes --rule laplace --no-baseline --size 1300 --type f32 --steps 120
    set -- --size 512x512x512
    for type in f32 f64; do app heat "$@" --type $type --steps 960; done
    speeds=$results/speeds.npy
    "$PYTHON" -c 'import sys, numpy as np
np.save(sys.argv[1], 1500 + 3000 * np.random.default_rng(1).random((512,) * 3, "f4"))' "$speeds"
    for cells in 0 20; do
        app wave --velocity "$speeds" --type f32 --steps 240 --order 8 --frequency 20 --absorb $cells
    done
    rm -f -- "$speeds"
    app fdtd "$@" --type f32 --steps 120 --frequency 1e8
    app lbm "$@" --type f32 --steps 48
    run "$PYTHON" apps/overlap-scale predict --weak --ranks 1,8,64 --delay 3us --bandwidth 300GB/s \
        --layout auto,1x1xN --repeats 2 --launcher "$MPIEXEC" --out "$results/weak-volumes" \
        -- "$PWD/apps/overlap-heat" --random 1 --steps 960 "$@"
}

part_exchanges() {
    launch apps/overlap-info --transport peer
    bench halo --transport nccl,peer
    bench halo --transport nccl,peer --size 1024
    bench exchange
}

part_overlap() {
    bench overlap --transport nccl,peer
    bench overlap --transport nccl,peer --size 2048
    bench pass --transport nccl,peer
}

part_timeout() (
    bench timeout
    for seconds in 600 0; do
        printf '\nWith OVERLAP_TIMEOUT=%s:' $seconds
        export OVERLAP_TIMEOUT=$seconds
        bench targets --no-baseline --rule polybench --type f64 --size 16384
        bench targets --no-baseline --rule laplace --type f32 --size 256,2048
    done
)

part_timers() (
    for timers in 0 1; do
        printf '\nWith OVERLAP_TIMERS=%s:' $timers
        export OVERLAP_TIMERS=$timers
        app jacobi --type f32 --loopback --size 16384x2048 --steps 9600
        app jacobi --type f32 --loopback --size 256 --steps 96000
        bench exchange --no-baseline --transport nccl --bytes 256 --fields 1
    done
    printf '\nWith OVERLAP_DELAY=30e-6, a simulated link:'
    export OVERLAP_DELAY=30e-6
    app jacobi --type f32 --loopback --size 16384x2048 --steps 960 --timers
)

use_package() {
    has_module numpy || exit
    export PYTHONPATH="$SOURCE/lib/python${PYTHONPATH:+:$PYTHONPATH}" OVERLAP_LIBRARY="$PWD/lib/.libs"
}

part_python() (
    use_package
    set -- "$PYTHON" "$SOURCE/apps/bench/python_jacobi.py" --app apps/overlap-jacobi --rounds 3
    run "$@" --type f64 --no-torch
    has_module torch || set -- "$@" --no-torch
    run "$@" --type f32
    has_module cupy && run "$PYTHON" "$SOURCE/apps/bench/python_calls.py"
)

part_reductions() {
    bench reduce
}

part_calls() {
    bench calls
    bench calls --size 256 --loopback --transport nccl,peer
    launch apps/overlap-conduction --size 1000 --json
}

part_choices() (
    use_package
    run "$PYTHON" "$SOURCE/apps/bench/choices.py" --seed 181 # the model was fitted on those before
)

part_wide() (
    use_package
    run "$PYTHON" "$SOURCE/apps/bench/wide.py"
)

take() {
    printf '\n== %s\n' "$1"
    "part_$1" | tee "$results/$1.txt"
}

take machine
[ -e "$results/failures.txt" ] || for part in $parts; do take "$part"; done
printf '\nThe results are in %s.\n' "$results"
! cat "$results/failures.txt" 2>/dev/null
