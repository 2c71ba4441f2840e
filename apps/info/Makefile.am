# What follows from the facts, which the tests also give made-up ones.
info_verdict = $(app_basics) $(app_reporting) \
	apps/info/facts.c apps/info/facts.h apps/info/findings.c apps/info/findings.h \
	apps/info/print.h apps/info/print_json.c apps/info/print_ranks.c apps/info/print_text.c

bin_PROGRAMS += apps/overlap-info
apps_overlap_info_SOURCES = $(app_job) $(info_verdict) \
	apps/info/checks.c apps/info/checks.h apps/info/main.c apps/info/options.c \
	apps/info/options.h apps/info/places.c apps/info/progress.c apps/info/progress.h \
	apps/info/survey.c apps/info/survey.h apps/info/variables.c apps/info/variables.h
apps_overlap_info_LDADD = $(app_libraries)
