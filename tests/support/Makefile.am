# What the C tests share. Other folders may add to it.
tests_libsupport_a_SOURCES = tests/support/arrays.c tests/support/exchange_model.c \
	tests/support/harness.c tests/support/main.c tests/support/objects.c tests/support/scratch.c
if HAVE_CHECK
test_support = tests/libsupport.a
check_LIBRARIES = $(test_support)
AM_CPPFLAGS += $(CHECK_CFLAGS)
endif

tests += $(call app,runner_cases,cpu)
test_programs += tests/support/sample_cases

# For the serial loops, which touch none of the library's memory, and which every rank repeats.
oracle_flags = -O3 -fno-sanitize=all -fno-math-errno

# Preloaded libraries. Without CFLAGS, as the processes that load them must not get a sanitizer.
check_DATA = tests/support/yield.so
CLEANFILES += $(check_DATA)
EXTRA_DIST += tests/support/yield.c
tests/%.so: tests/%.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(CUDA_CPPFLAGS) -std=gnu11 -O -fPIC -shared \
		-Wl,--as-needed -o $@ $< -ldl

# Few hosts have a locale with a decimal comma, but all can make one. localedef fails for the
# categories that are left out, but writes it.
check_DATA += tests/locales/made
EXTRA_DIST += tests/support/comma.locale tests/support/ascii.charmap
tests/locales/made: tests/support/comma.locale tests/support/ascii.charmap
	$(AM_V_GEN)$(MKDIR_P) $(@D) && LC_ALL=C localedef -c -i $< -f $(lastword $^) $(@D)/comma >$@ 2>&1 || :

# `make fuzz` runs each target under libFuzzer. A folder adds one with its sources as prerequisites,
# and has its seeds in seeds/. The inputs that it finds stay in tests/fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 180
fuzz: fuzz-npy fuzz-values
fuzz-npy fuzz-values:
	$(MKDIR_P) tests/fuzz/$@.inputs
	$(FUZZ_CC) -std=c11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(AM_CPPFLAGS) $(MPI_CPPFLAGS) -o tests/fuzz/$@ $^ -lm
	tests/fuzz/$@ -max_total_time=$(FUZZ_SECONDS) -max_len=1024 -use_value_profile=1 \
		-artifact_prefix=tests/fuzz/ tests/fuzz/$@.inputs $(<D)/seeds
.PHONY: fuzz fuzz-npy fuzz-values
