/* What Fortran cannot do itself: convert MPI's handles, and call a variadic function. The mirror
 * has these too. */
#ifndef OVL_FORTRAN_SHIM_H
#define OVL_FORTRAN_SHIM_H

#include "overlap.h"

MPI_Comm ovl_fortran_comm_to_c(MPI_Fint handle);
MPI_Fint ovl_fortran_comm_from_c(MPI_Comm comm);
ovl_status ovl_fortran_wait_mpi(ovl_context *context, MPI_Fint *requests, int count,
                                const char *what);
ovl_status ovl_fortran_error_set(ovl_status status, const char *message);

#endif
