# Repeats parts of arrays.f90.in for each type and rank: a line that ends in "! each", and the lines
# between "! each" and "! end".
function list(format, rank,    text, d) {
    for (d = 1; d <= rank; d++)
        text = text (d > 1 ? ", " : "") (format ~ /%d/ ? sprintf(format, d) : format)
    return text
}

function repeat(part,    t, rank, text) {
    for (t = 1; t in types; t++)
        for (rank = 1; rank <= 4; rank++) {
            text = part
            gsub(/@ID@/, tolower(types[t]) "_" rank, text)
            gsub(/@TYPE@/, "OVL_" types[t], text)
            gsub(/@ELEMENT@/, elements[t], text)
            gsub(/@RANK@/, rank, text)
            gsub(/@COLONS@/, list(":", rank), text)
            gsub(/@LO@/, list("lo(%d)", rank), text)
            gsub(/@HI@/, list("hi(%d)", rank), text)
            print text
        }
}

BEGIN {
    split("F64 F32 I32 U8", types)
    split("real(c_double) real(c_float) integer(c_int32_t) integer(c_int8_t)", elements)
}
/^ *! each$/ { inside = 1; next }
/^ *! end$/ { repeat(block); inside = 0; block = ""; next }
inside { block = block $0 "\n"; next }
sub(/ ! each$/, "") { repeat($0); next }
{ print }
