tests += $(call app,scale_studies,cpu) $(call app,scale_folders,cpu) $(call app,scale_jobs,cpu) \
	$(call app,scale_slurm,cpu) $(call app,scale_apps,cpu nccl peer) \
	$(call app,test_report_numbers,cpu) $(call app,test_report_files,cpu)

EXTRA_DIST += tests/apps/scale/study-1
