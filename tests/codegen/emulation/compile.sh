#!/bin/sh
# An OVERLAP_CC for the GPU's kernels, which are C++. With -O1, compiling and running them take
# least time together.
exec g++ -x c++ "$@" -std=c++17 -fno-strict-aliasing -fno-exceptions -Wl,--as-needed -O1
