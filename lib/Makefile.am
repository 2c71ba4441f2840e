include_HEADERS = lib/overlap.h lib/overlap_io.h
lib_LTLIBRARIES = lib/liboverlap.la lib/liboverlap-io.la
noinst_LTLIBRARIES = lib/libshared.la lib/libinternal.la

# Each library has its own hidden copy of these.
lib_libshared_la_SOURCES = \
	lib/core/file.c lib/core/file.h lib/core/group.c lib/core/group.h lib/core/sized.c \
	lib/core/sized.h lib/core/match.c lib/core/match.h lib/core/text.c lib/core/text.h \
	lib/core/loader.c lib/core/loader.h lib/grid/box.c lib/grid/box.h

# All the rest of liboverlap. The tests of its inner parts link this.
lib_libinternal_la_SOURCES = \
	lib/core/arithmetic.h lib/core/binding.c lib/core/binding.h lib/core/blob.c \
	lib/core/blob.h lib/core/child.c lib/core/child.h lib/core/hash.h lib/core/json.c \
	lib/core/json.h lib/core/must.c lib/core/names.c \
	lib/core/ranges.c lib/core/ranges.h lib/core/settings.c lib/core/settings.h \
	lib/core/status.c lib/core/status.h lib/core/timer.h
lib_libinternal_la_SOURCES += \
	lib/grid/split.c lib/grid/split.h lib/grid/storage.c lib/grid/storage.h
lib_libinternal_la_SOURCES += \
	lib/watch/requests.c lib/watch/requests.h lib/watch/thread.c lib/watch/thread.h \
	lib/watch/watch.c lib/watch/watch.h
lib_libinternal_la_SOURCES += \
	lib/device/cpu.c lib/device/cpu.h lib/device/cpu_compiler.c lib/device/cpu_compiler.h \
	lib/device/cpu_moves.c lib/device/cpu_sweeps.c lib/device/cpu_tally.c lib/device/device.h \
	lib/device/embedded.h lib/device/host.c lib/device/host.h lib/device/memory.c \
	lib/device/sweep.c lib/device/sweep.h
lib_libinternal_la_SOURCES += \
	lib/transport/buffers.c lib/transport/label.c lib/transport/mpi.c lib/transport/transport.h \
	lib/transport/wait.c
lib_libinternal_la_SOURCES += \
	lib/domain/budget.c lib/domain/budget.h lib/domain/cells.c lib/domain/choices.c \
	lib/domain/context.c lib/domain/context.h lib/domain/deadlines.c lib/domain/field.c \
	lib/domain/field.h lib/domain/field_config.c lib/domain/field_deepen.c \
	lib/domain/field_shape.c lib/domain/field_walls.c lib/domain/fill_rows.c \
	lib/domain/gather.c lib/domain/ghosts.c lib/domain/ghosts.h lib/domain/wall_reads.c \
	lib/domain/grid.c lib/domain/grid.h lib/domain/grid_match.c \
	lib/domain/loans.c lib/domain/order.c lib/domain/order.h lib/domain/place.c \
	lib/domain/place.h lib/domain/report.c lib/domain/report.h lib/domain/report_file.c \
	lib/domain/simulation.c lib/domain/simulation.h lib/domain/software.c lib/domain/streams.c \
	lib/domain/teardown.c lib/domain/teardown.h lib/domain/timers.c lib/domain/timers.h
lib_libinternal_la_SOURCES += \
	lib/halo/adding.c lib/halo/edges.c lib/halo/exchange.c lib/halo/halo.h lib/halo/messages.c \
	lib/halo/overlap.c lib/halo/packing.c lib/halo/plan.c lib/halo/prepare.c lib/halo/route.c \
	lib/halo/table.c lib/halo/table.h lib/halo/walls.c
lib_libinternal_la_SOURCES += \
	lib/reduce/checksum.c lib/reduce/reducer.c lib/reduce/reducer.h lib/reduce/reduction.c
lib_libinternal_la_SOURCES += \
	lib/stencil/arrays.c lib/stencil/boxes.c lib/stencil/cache.c lib/stencil/cache.h \
	lib/stencil/clear.c lib/stencil/contest.c lib/stencil/depth.c lib/stencil/frames.c \
	lib/stencil/graphs.c lib/stencil/members.c lib/stencil/model.c lib/stencil/names.c \
	lib/stencil/pass.c lib/stencil/plan.c lib/stencil/probes.c lib/stencil/probes_gather.c \
	lib/stencil/program.c lib/stencil/record.c lib/stencil/room.c lib/stencil/rule.c \
	lib/stencil/rule.h lib/stencil/run.c lib/stencil/scan.c lib/stencil/shelf.h \
	lib/stencil/source.c lib/stencil/sprint.c lib/stencil/state.c lib/stencil/stencil.c \
	lib/stencil/stencil.h lib/stencil/trial.c \
	lib/stencil/tuner.c lib/stencil/tuner.h
lib_libinternal_la_SOURCES += \
	lib/rule/exact.c lib/rule/expressions.c lib/rule/flow.c lib/rule/lexemes.c \
	lib/rule/lexemes.h lib/rule/macros.c \
	lib/rule/numbers.c lib/rule/parser.c lib/rule/review.c lib/rule/review.h lib/rule/statements.c \
	lib/rule/syntax.h lib/rule/tokens.c lib/rule/tokens.h lib/rule/walk.c lib/rule/walk.h
nodist_lib_libinternal_la_SOURCES = kernels/embedded.c
lib_libinternal_la_LIBADD = lib/libshared.la

if HAVE_CUDA
lib_libinternal_la_SOURCES += \
	lib/device/cuda.c lib/device/cuda_bands.c lib/device/cuda_bands.h \
	lib/device/cuda_builtin.c lib/device/cuda_builtin.h lib/device/cuda_compiler.c \
	lib/device/cuda_compiler.h lib/device/cuda_driver.c lib/device/cuda_driver.h \
	lib/device/cuda_model.c lib/device/cuda_model.h lib/device/cuda_shape.c \
	lib/device/cuda_shape.h lib/device/cuda_sweeps.c lib/device/cuda_trail.c \
	lib/device/cuda_versions.c
else
lib_libinternal_la_SOURCES += lib/device/cuda_absent.c
endif

if HAVE_NCCL
lib_libinternal_la_SOURCES += lib/transport/marks.c lib/transport/marks.h lib/transport/nccl.c \
	lib/transport/nccl_calls.c lib/transport/nccl_calls.h lib/transport/nccl_version.c
else
lib_libinternal_la_SOURCES += lib/transport/nccl_absent.c
endif

lib_liboverlap_la_SOURCES =
lib_liboverlap_la_LIBADD = lib/libinternal.la
lib_liboverlap_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include lib/io/Makefile.am
