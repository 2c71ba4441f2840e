# The man pages, which lowdown makes from the manual, and the manual itself.
man_pages = packaging/man/overlap-jacobi.1 packaging/man/overlap-heat.1 \
	packaging/man/overlap-wave.1 packaging/man/overlap-life.1 packaging/man/overlap-conduction.1 \
	packaging/man/overlap-lbm.1 packaging/man/overlap-fdtd.1 packaging/man/overlap-bench.1 \
	packaging/man/overlap-info.1 packaging/man/overlap-scale.1
if HAVE_MAN_PAGES
dist_man1_MANS = $(man_pages)
endif

# configure.ac has the version.
$(man_pages): README.md $(wildcard $(srcdir)/docs/*.md) packaging/man/page.sh configure.ac
	$(AM_V_GEN)$(MKDIR_P) $(@D) && LOWDOWN='$(LOWDOWN)' $(SHELL) $(srcdir)/packaging/man/page.sh \
		$(basename $(@F)) $(srcdir) $(VERSION) >$@.tmp && mv $@.tmp $@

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

EXTRA_DIST += packaging/man/page.sh $(man_pages)
# Those of a release's tarball stay, unless they can be made again.
CLEANFILES += $(if $(LOWDOWN),$(man_pages))
