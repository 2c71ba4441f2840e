# What follows from the facts, which the tests also give made-up ones.
info_verdict = apps/info/facts.c apps/info/findings.c apps/info/print_json.c \
	apps/info/print_ranks.c apps/info/print_text.c

bin_PROGRAMS += apps/overlap-info
apps_overlap_info_SOURCES = $(info_verdict) apps/info/checks.c apps/info/load.c apps/info/main.c \
	apps/info/places.c apps/info/progress.c apps/info/survey.c apps/info/torus.c \
	apps/info/variables.c
apps_overlap_info_LDADD = $(app_libraries)
