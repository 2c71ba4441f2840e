# A user's project, in one LANGUAGE alone.
cmake_minimum_required(VERSION 3.18)
project(outside LANGUAGES ${LANGUAGE})

find_package(overlap ${VERSION}.1 QUIET PATHS ${CMAKE_PREFIX_PATH} NO_DEFAULT_PATH)
if(overlap_FOUND)
    message(FATAL_ERROR "Release ${overlap_VERSION} was taken for a later one.")
endif()
find_package(overlap 0.0.1 REQUIRED)
find_package(overlap ${VERSION} EXACT REQUIRED)

add_executable(outside ${PROGRAM})
target_link_libraries(outside PRIVATE overlap::io)
