# A user's project in Fortran alone, as its CMakeLists.txt.
cmake_minimum_required(VERSION 3.13)
project(outside LANGUAGES Fortran)

find_package(overlap REQUIRED)

add_executable(smooth smooth.f90)
target_link_libraries(smooth PRIVATE overlap::fortran)
add_executable(relax relax.f90)
target_link_libraries(relax PRIVATE overlap::fortran_io)
