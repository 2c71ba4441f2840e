# A rule's kernels are compiled at run time, so their text is embedded in the library, as is the fat
# binary of the kernels that need no rule.
text_rule = kernels/common/pass.h kernels/common/rule.h kernels/common/points.h \
	kernels/common/totals.h
text_values = kernels/common/values.cuh kernels/common/places.cuh
text_window = $(text_values) kernels/common/window.cuh
text_single = kernels/single/measure.cuh kernels/single/sweep.cuh
text_cell = kernels/common/cell.h kernels/common/maths.h
text_cpu_fast = kernels/cpu/rings.c kernels/cpu/walls.c kernels/cpu/sweep.c
text_sleef = kernels/cpu/sleef_names.h kernels/cpu/sleef.h
text_fused = kernels/fused2d/strips.cuh kernels/fused2d/buffers.cuh kernels/fused2d/copies.cuh \
	kernels/fused2d/lean_copies.cuh kernels/fused2d/pipeline.cuh kernels/fused2d/step.cuh \
	kernels/fused2d/ghosts.cuh kernels/fused2d/points.cuh kernels/common/profiles.cuh \
	kernels/fused2d/sweep.cuh
text_sliced = kernels/fused3d/shape.cuh kernels/fused3d/loads.cuh kernels/fused3d/maps.cuh \
	kernels/fused3d/step.cuh \
	kernels/fused3d/frames.cuh kernels/fused3d/ghosts.cuh kernels/common/profiles.cuh \
	kernels/fused3d/sweep.cuh
kernel_text = $(text_rule) $(text_cell) $(text_fused) $(text_sliced) kernels/common/entry.cuh \
	kernels/fused2d/sample.cuh kernels/common/gpu.cuh kernels/common/division.cuh kernels/common/choice.cuh \
	kernels/common/residual.h $(text_window) \
	kernels/cpu/rows.c $(text_cpu_fast) kernels/cpu/tiled.c $(text_single) \
	kernels/tiled/sweep.h kernels/tiled/scratch.cuh $(text_sleef)
builtin_sources = kernels/builtin/accumulator.cuh kernels/builtin/accumulator.h \
	kernels/builtin/wide_values.h \
	kernels/builtin/builtin.cu kernels/builtin/builtin.h kernels/builtin/clock.h \
	kernels/builtin/digits.h kernels/builtin/exact_sum.h kernels/builtin/moves.cuh \
	kernels/builtin/totals.cuh kernels/builtin/checksum.cuh kernels/builtin/checksum.h \
	kernels/builtin/mailbox.cuh kernels/builtin/mailbox.h

embed = $(SHELL) $(srcdir)/kernels/embed.sh
kernels/text.c: kernels/embed.sh $(kernel_text) Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && { \
		$(embed) rule $(srcdir) $(text_rule) && \
		$(embed) cell $(srcdir) $(text_cell) && \
		$(embed) tiled $(srcdir) kernels/tiled/sweep.h && \
		$(embed) residual $(srcdir) kernels/common/residual.h && \
		$(embed) cpu_sleef $(srcdir) $(text_sleef) && \
		$(embed) cpu_rows $(srcdir) kernels/cpu/rows.c && \
		$(embed) cpu_tiled $(srcdir) kernels/cpu/tiled.c && \
		$(embed) cpu_fast $(srcdir) $(text_cpu_fast) && \
		$(embed) gpu $(srcdir) kernels/common/gpu.cuh && \
		$(embed) single $(srcdir) $(text_window) $(text_single) && \
		$(embed) fused $(srcdir) $(text_window) $(text_fused) && \
		$(embed) sliced $(srcdir) $(text_values) $(text_sliced) && \
		$(embed) sample $(srcdir) kernels/fused2d/sample.cuh && \
		$(embed) entry $(srcdir) kernels/tiled/scratch.cuh kernels/common/entry.cuh && \
		$(embed) operators $(srcdir) kernels/common/division.cuh kernels/common/choice.cuh; \
	} >$@.tmp && mv $@.tmp $@

if HAVE_CUDA
kernels/builtin.fatbin: $(builtin_sources) lib/overlap.h lib/core/hash.h Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && $(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -std=c++17 --fmad=false \
		-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $(MPI_CPPFLAGS) -I$(srcdir)/lib \
		--threads 0 -fatbin -o $@ $(srcdir)/kernels/builtin/builtin.cu

kernels/fatbin.c: kernels/embed.sh kernels/builtin.fatbin
	$(AM_V_GEN)$(embed) fatbin . kernels/builtin.fatbin >$@.tmp && mv $@.tmp $@
endif

EXTRA_DIST += kernels/embed.sh kernels/embedded.h $(kernel_text) $(builtin_sources)
CLEANFILES += kernels/text.c kernels/fatbin.c kernels/builtin.fatbin
