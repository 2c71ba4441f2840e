scale_reportdir = $(scaledir)/report
dist_scale_report_DATA = \
	apps/scale/overlap_scale/report/__init__.py apps/scale/overlap_scale/report/charts.py \
	apps/scale/overlap_scale/report/drawing.py apps/scale/overlap_scale/report/text_fit.py \
	apps/scale/overlap_scale/report/notices.py apps/scale/overlap_scale/report/page.css \
	apps/scale/overlap_scale/report/page.py apps/scale/overlap_scale/report/scales.py \
	apps/scale/overlap_scale/report/series.py apps/scale/overlap_scale/report/speedup.py \
	apps/scale/overlap_scale/report/scaling.py apps/scale/overlap_scale/report/tables.py \
	apps/scale/overlap_scale/report/wording.py
