#!/bin/sh
# The headers keep the recorded interface.
command -v "$PYTHON" >/dev/null || { echo "this test needs Python 3" && exit 77; }
exec "$PYTHON" "$SOURCE/packaging/abi/abi.py" check "$SOURCE/lib" "$SOURCE/packaging/abi"
