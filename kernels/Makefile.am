# A rule's sweeps are compiled at run time, so their text is embedded in the library, as is the fat
# binary of the kernels that need no rule.
sweep_text = kernels/pass.h kernels/rule.h kernels/sweep_staged.h kernels/cell.h kernels/maths.h \
	kernels/sweep_cpu.c kernels/window.cuh kernels/sweep_single.cuh kernels/gate.cuh \
	kernels/strips.cuh kernels/relay.cuh \
	kernels/ghosts.cuh kernels/level.cuh kernels/sweep_fused.cuh kernels/entries.cuh
builtin_sources = kernels/builtin.cu kernels/builtin.h kernels/clock.h kernels/digits.h \
	kernels/exact_sum.h kernels/moves.cuh kernels/pass.h kernels/tally.cuh kernels/tally.h kernels/totals.cuh
embedded = $(sweep_text)

if HAVE_CUDA
embedded += kernels/builtin.fatbin

kernels/builtin.fatbin: $(builtin_sources) lib/overlap.h Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && $(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -std=c++17 --fmad=false \
		-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $(MPI_CPPFLAGS) -I$(srcdir)/lib \
		--threads 0 -fatbin -o $@ $(srcdir)/kernels/builtin.cu
endif

kernels/embedded.c: kernels/embed.sh $(embedded) Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && \
		$(SHELL) $(srcdir)/kernels/embed.sh \
		`for f in $(embedded); do test -f $$f && echo $$f || echo $(srcdir)/$$f; done` >$@.tmp && \
		mv $@.tmp $@

EXTRA_DIST += kernels/embed.sh $(sweep_text) $(builtin_sources)
CLEANFILES += kernels/embedded.c kernels/builtin.fatbin
