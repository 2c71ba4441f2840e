#!/bin/sh
# An OVERLAP_CC that takes a tenth of the time. runner.py says who gets it.
exec cc "$@" -Og
