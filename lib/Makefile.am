include_HEADERS = lib/overlap.h lib/overlap_io.h
lib_LTLIBRARIES = lib/liboverlap.la lib/liboverlap-io.la
noinst_LTLIBRARIES = lib/libshared.la lib/libinternal.la

# Each library has its own hidden copy of these.
lib_libshared_la_SOURCES = \
	lib/core/file.c lib/core/file.h lib/comm/group.c lib/comm/group.h lib/core/sized.c \
	lib/core/sized.h lib/comm/match.c lib/comm/match.h lib/core/text.c lib/core/text.h \
	lib/core/types.h \
	lib/core/loader.c lib/core/loader.h lib/grid/box.c lib/grid/box.h

# All the rest of liboverlap. The tests of its inner parts link this.
lib_libinternal_la_SOURCES =
lib_libinternal_la_SOURCES += \
	lib/core/arithmetic.h lib/core/blob.c lib/core/blob.h lib/core/child.c lib/core/child.h \
	lib/core/hash.h lib/core/json.c lib/core/json.h lib/core/names.c lib/core/ranges.c \
	lib/core/ranges.h lib/core/settings.c lib/core/settings.h lib/core/status.c \
	lib/core/status.h lib/core/timer.h
lib_libinternal_la_SOURCES += \
	lib/comm/binding.c lib/comm/binding.h lib/comm/must.c lib/comm/requests.c \
	lib/comm/requests.h lib/comm/thread.c lib/comm/thread.h lib/comm/watch.c lib/comm/watch.h
lib_libinternal_la_SOURCES += \
	lib/grid/split.c lib/grid/split.h lib/grid/storage.c lib/grid/storage.h
lib_libinternal_la_SOURCES += \
	lib/rule/exact.c lib/rule/expressions.c lib/rule/flow.c lib/rule/flow.h \
	lib/rule/footprint.c lib/rule/footprint.h lib/rule/lexemes.c lib/rule/lexemes.h \
	lib/rule/locals.c lib/rule/macros.c lib/rule/names.c lib/rule/numbers.c lib/rule/parser.c \
	lib/rule/review.c lib/rule/review.h lib/rule/rule.c lib/rule/rule.h lib/rule/scan.c \
	lib/rule/scan.h lib/rule/spec.c lib/rule/spec.h lib/rule/statements.c lib/rule/syntax.h \
	lib/rule/tables.c lib/rule/tokens.c lib/rule/tokens.h lib/rule/usage.c lib/rule/values.c \
	lib/rule/values.h lib/rule/walk.c lib/rule/walk.h lib/rule/graph.c lib/rule/parts.c \
	lib/rule/profiles.c lib/rule/unread_walls.c \
	lib/rule/divide.c lib/rule/trace.c lib/rule/trace.h \
	lib/rule/mistakes.c lib/rule/translate.c lib/rule/translate.h
lib_libinternal_la_SOURCES += \
	lib/device/cpu.c lib/device/cpu.h lib/device/cpu_accumulator.c lib/device/cpu_moves.c \
	lib/device/device.h lib/device/host.c lib/device/host.h lib/device/memory.c
lib_libinternal_la_SOURCES += \
	lib/codegen/cache.c lib/codegen/cache.h lib/codegen/codegen.h lib/codegen/compile.c \
	lib/codegen/cpu/compiler.c lib/codegen/cpu/compiler.h lib/codegen/cpu/kernels.c \
	lib/codegen/cpu/rings.c lib/codegen/cpu/rings.h lib/codegen/cpu/sleef.c lib/codegen/cpu/sleef.h \
	lib/codegen/patches.c lib/codegen/source.c lib/codegen/traits.c
lib_libinternal_la_SOURCES += \
	lib/transport/buffers.c lib/transport/label.c lib/transport/mpi.c \
	lib/transport/mailbox.c lib/transport/peer.c lib/transport/peer.h lib/transport/stalls.c \
	lib/transport/transport.h lib/transport/wait.c
lib_libinternal_la_SOURCES += \
	lib/field/budget.c lib/field/budget.h lib/field/cells.c lib/field/choices.c \
	lib/field/context.c lib/field/context.h lib/field/deadlines.c lib/field/field.c \
	lib/field/field.h lib/field/field_config.c lib/field/field_deepen.c \
	lib/field/field_shape.c lib/field/field_walls.c lib/field/fill_rows.c lib/field/gather.c \
	lib/field/ghosts.c lib/field/ghosts.h lib/field/grid.c lib/field/grid.h \
	lib/field/grid_match.c lib/field/loans.c lib/field/order.c lib/field/order.h \
	lib/field/place.c lib/field/place.h lib/field/streams.c lib/field/teardown.c \
	lib/field/teardown.h lib/field/wall_reads.c lib/field/link.c
lib_libinternal_la_SOURCES += \
	lib/observe/report.c lib/observe/report.h lib/observe/report_file.c \
	lib/observe/simulation.c lib/observe/simulation.h lib/observe/software.c \
	lib/observe/timers.c lib/observe/timers.h
lib_libinternal_la_SOURCES += \
	lib/halo/adding.c lib/halo/edges.c lib/halo/exchange.c lib/halo/halo.h lib/halo/messages.c \
	lib/halo/overlap.c lib/halo/packing.c lib/halo/plan.c lib/halo/prepare.c lib/halo/route.c \
	lib/halo/table.c lib/halo/table.h lib/halo/walls.c
lib_libinternal_la_SOURCES += \
	lib/reduce/checksum.c lib/reduce/reducer.c lib/reduce/reducer.h lib/reduce/reduction.c
lib_libinternal_la_SOURCES += \
	lib/stencil/arrays.c lib/stencil/batches.c lib/stencil/boxes.c lib/stencil/build.c \
	lib/stencil/depth.c lib/stencil/describe.c lib/stencil/fast_region.c lib/stencil/fields.c \
	lib/stencil/frames.c lib/stencil/graphs.c lib/stencil/halos.c lib/stencil/pass.c \
	lib/stencil/plan.c lib/stencil/probes.c lib/stencil/points.c \
	lib/stencil/points_plan.c lib/stencil/sources.c lib/stencil/tables.c lib/stencil/totals.c \
	lib/stencil/control.c lib/stencil/queue.c lib/stencil/record.c lib/stencil/residual.c \
	lib/stencil/run_arrays.c lib/stencil/rungs.c \
	lib/stencil/round.h lib/stencil/round_boxes.c lib/stencil/round_costs.c \
	lib/stencil/sample.c \
	lib/stencil/run.c lib/stencil/schedule.c lib/stencil/search.c lib/stencil/state.c \
	lib/stencil/stencil.c lib/stencil/stencil.h lib/stencil/timed_cache.h lib/stencil/trial.c \
	lib/stencil/tuner.c lib/stencil/tuning.h
nodist_lib_libinternal_la_SOURCES = kernels/text.c
lib_libinternal_la_LIBADD = lib/libshared.la $(SLEEF_LIBS)

if HAVE_CUDA
lib_libinternal_la_SOURCES += \
	lib/codegen/cuda/blocks.c lib/codegen/cuda/blocks.h lib/codegen/cuda/compiler.c \
	lib/codegen/cuda/compiler.h lib/codegen/cuda/kernels.c lib/codegen/cuda/layout.c \
	lib/codegen/cuda/layout.h lib/codegen/cuda/sample.c lib/codegen/cuda/sample.h \
	lib/codegen/cuda/model.c lib/codegen/cuda/model.h lib/codegen/cuda/slices.h \
	lib/codegen/cuda/slice_layout.c lib/codegen/cuda/slice_model.c lib/codegen/cuda/slice_order.c \
	lib/codegen/cuda/slice_source.c lib/codegen/cuda/stacks.c lib/codegen/cuda/maps.c \
	lib/codegen/cuda/marches.c \
	lib/codegen/cuda/source.c lib/codegen/cuda/source.h lib/device/cuda.c \
	lib/device/cuda_builtin.c lib/device/cuda_builtin.h lib/device/cuda_driver.c \
	lib/device/cuda_driver.h lib/device/cuda_module.c lib/device/cuda_module.h \
	lib/device/cuda_mailbox.c lib/device/cuda_trail.c lib/device/cuda_versions.c
nodist_lib_libinternal_la_SOURCES += kernels/fatbin.c
else
lib_libinternal_la_SOURCES += lib/codegen/cuda/absent.c lib/device/cuda_absent.c
endif

if HAVE_NCCL
lib_libinternal_la_SOURCES += lib/transport/marks.c lib/transport/marks.h lib/transport/nccl.c \
	lib/transport/nccl_calls.c lib/transport/nccl_calls.h lib/transport/nccl_version.c
else
lib_libinternal_la_SOURCES += lib/transport/nccl_absent.c
endif

lib_liboverlap_la_SOURCES =
# SLEEF is named again, as libtool passes on no run path from libinternal.la.
lib_liboverlap_la_LIBADD = lib/libinternal.la $(SLEEF_LIBS)
lib_liboverlap_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include lib/io/Makefile.am
