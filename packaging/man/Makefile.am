# The man pages, which awk makes from the programs' pages in docs/, and the manual that they cite.
dist_man1_MANS = packaging/man/overlap-jacobi.1 packaging/man/overlap-heat.1 packaging/man/overlap-wave.1 packaging/man/overlap-life.1 \
	packaging/man/overlap-conduction.1 packaging/man/overlap-lbm.1 packaging/man/overlap-bench.1 packaging/man/overlap-info.1 \
	packaging/man/overlap-scale.1

program_pages = docs/jacobi.md docs/heat.md docs/wave.md docs/life.md docs/conduction.md \
	docs/lbm.md docs/apps.md docs/bench.md docs/info.md docs/scaling.md docs/scaling-report.md

# configure.ac has the version.
$(dist_man1_MANS): $(program_pages) packaging/man/page.awk configure.ac
	$(AM_V_GEN)$(MKDIR_P) packaging/man && topic=$$(basename $@ .1) && topic=$${topic#overlap-} && \
		case $$topic in \
		bench | info) set -- $(srcdir)/docs/$$topic.md ;; \
		scale) set -- $(srcdir)/docs/scaling.md $(srcdir)/docs/scaling-report.md ;; \
		*) set -- $(srcdir)/docs/$$topic.md $(srcdir)/docs/apps.md ;; \
		esac && \
		LC_ALL=C $(AWK) -v version=$(VERSION) -v date="$$(date -u -r "$$1" +%Y-%m-%d)" \
			-f $(srcdir)/packaging/man/page.awk "$$@" >$@.tmp && mv $@.tmp $@

doc_DATA = README.md LICENSE

install-data-local: install-manual
install-manual:
	$(MKDIR_P) "$(DESTDIR)$(docdir)/docs/figures"
	$(INSTALL_DATA) $(srcdir)/docs/*.md "$(DESTDIR)$(docdir)/docs"
	$(INSTALL_DATA) $(srcdir)/docs/figures/*.png "$(DESTDIR)$(docdir)/docs/figures"

uninstall-local: uninstall-manual
uninstall-manual:
	for file in $$(cd $(srcdir) && echo docs/*.md docs/figures/*.png); do \
		rm -f "$(DESTDIR)$(docdir)/$$file"; done
.PHONY: install-manual uninstall-manual

EXTRA_DIST += packaging/man/page.awk
CLEANFILES += $(dist_man1_MANS)
