"""Expands the .f90.in files of lib/fortran.

A line that ends in "! each LISTS", or the lines between "! each LISTS" and "! end", are repeated
for each combination of entries of those lists. An entry says what goes in the braces.
"""

from __future__ import annotations

import itertools
import re

ELEMENTS = {
    "f64": ("OVL_F64", "OVL_PLAIN", "real(c_double)"),
    "f32": ("OVL_F32", "OVL_PLAIN", "real(c_float)"),
    "c128": ("OVL_F64", "OVL_COMPLEX", "complex(c_double_complex)"),
    "c64": ("OVL_F32", "OVL_COMPLEX", "complex(c_float_complex)"),
    "i64": ("OVL_I64", "OVL_PLAIN", "integer(c_int64_t)"),
    "i32": ("OVL_I32", "OVL_PLAIN", "integer(c_int32_t)"),
    "u8": ("OVL_U8", "OVL_PLAIN", "integer(c_int8_t)"),
    "bool": ("OVL_U8", "OVL_BOOL", "logical(c_bool)"),
}
ARRAYS = [
    {
        "id": f"{name}_{rank}",
        "type": kind,
        "meaning": meaning,
        "element": element,
        "rank": str(rank),
        "colons": ", ".join(":" * rank),
        "lo": ", ".join(f"lo({d + 1})" for d in range(rank)),
        "hi": ", ".join(f"hi({d + 1})" for d in range(rank)),
        "values": "{element}, contiguous, target, intent({intent}) :: values({colons})",
    }
    for name, (kind, meaning, element) in ELEMENTS.items()
    for rank in range(1, 5)
]
LOCAL_COPIES = [
    {"copy": "write", "intent": "in"},
    {"copy": "read", "intent": "inout"},
    {"copy": "read_with_walls", "intent": "inout"},
]
GLOBAL_COPIES = [{"copy": "gather", "intent": "inout"}, {"copy": "scatter", "intent": "in"}]
# A generic call without weights must match just one procedure.
WEIGHTS = [
    {"rank": "1", "colons": ":", "optional": "", "given": ".true."},
    {"rank": "2", "colons": ":, :", "optional": ", optional", "given": "present(weights)"},
    {"rank": "3", "colons": ":, :, :", "optional": "", "given": ".true."},
]
LISTS = {
    "array": ARRAYS,
    "values": [*ARRAYS, {"id": "address", "values": "type(c_ptr), value :: values"}],
    "local_copy": LOCAL_COPIES,
    "global_copy": GLOBAL_COPIES,
    "copy": LOCAL_COPIES + GLOBAL_COPIES,
    "save": [{"save": "save"}, {"save": "check_save"}],
    "weights": WEIGHTS,
    "number": [{"number": "constant"}, {"number": "parameter"}],
}


def _repeat(found: re.Match[str]) -> str:
    part, lists = (found[2], found[1]) if found[1] else (found[3], found[4])
    text = ""
    for entries in itertools.product(*(LISTS[name] for name in lists.split(", "))):
        words = {key: word for entry in entries for key, word in entry.items()}
        text += part.format(**words).format(**words) + "\n"  # a word may have braces too
    return text


def expand(template: str) -> str:
    pattern = r"^ *! each (.*)\n((?s:.*?))^ *! end\n|^(.*\S) ! each (.*)\n"
    return re.sub(pattern, _repeat, template, flags=re.MULTILINE)
