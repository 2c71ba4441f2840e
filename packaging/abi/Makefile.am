abi = $(PYTHON) $(srcdir)/packaging/abi/abi.py
abi_folders = $(srcdir)/lib $(srcdir)/packaging/abi

abi-record:
	$(abi) record $(abi_folders)

# 77 is a skip, and the script says why.
abi-check:
	$(abi) check $(abi_folders) || test $$? -eq 77

.PHONY: abi-record abi-check

EXTRA_DIST += packaging/abi/abi.py packaging/abi/liboverlap.abi packaging/abi/liboverlap-io.abi
