# Prints MPICH's mpi_proto.h, the second file, without the functions that the first does not list.
# clang-tidy would put each of its 2000 declarations through every check, for every source file.
NR == FNR {
    used[$0]
    next
}
/^(typedef )?[A-Za-z_]+ \(?[PQ]?MPIX?_[A-Za-z0-9_]+\)? ?\(/ {
    match($0, /[PQ]?MPIX?_[A-Za-z0-9_]+\)? ?\(/)
    name = substr($0, RSTART, RLENGTH)
    gsub(/[() ]/, "", name)
    unused = !(name in used)
}
!unused
/;/ { unused = 0 }
