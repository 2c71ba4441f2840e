#!/bin/sh
# An OVERLAP_CC that puts the build's sanitizers into the CPU's sweeps. To inline them too would
# take four times as long.
# shellcheck disable=SC2086 # a list of words
exec cc "$@" $BUILD_CFLAGS -Og -fno-inline -Dalways_inline=unused -Dflatten=unused
