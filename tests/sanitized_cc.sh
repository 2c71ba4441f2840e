#!/bin/sh
# An OVERLAP_CC that puts the build's sanitizers into the CPU's sweeps.
# shellcheck disable=SC2086 # a list of words
exec cc "$@" $BUILD_CFLAGS -O0
