#!/bin/sh
# An OVERLAP_CC that takes a sixth of the time. tests/launch says who gets it.
exec cc "$@" -O1
