#!/bin/sh
# An OVERLAP_CC that inlines, unrolls and vectorises as usual, but leaves out gcc's polishing of the
# machine code, which takes a third of the time.
exec cc "$@" -fno-schedule-insns2 -fno-gcse -fno-cse-follow-jumps -fno-rerun-cse-after-loop \
    -fira-region=one -fno-expensive-optimizations
