bin_PROGRAMS = apps/overlap-jacobi

app_common = \
	apps/common/app.c apps/common/app.h apps/common/options.c apps/common/options.h \
	apps/common/progress.c apps/common/progress.h apps/common/report.c apps/common/report.h \
	apps/common/values.c apps/common/values.h

apps_overlap_jacobi_SOURCES = apps/jacobi.c $(app_common)
apps_overlap_jacobi_LDADD = lib/liboverlap-io.la lib/liboverlap.la
