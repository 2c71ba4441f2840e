#!/bin/sh
# An OVERLAP_CC that takes a tenth of the time. tests/launch says who gets it.
exec cc "$@" -Og
