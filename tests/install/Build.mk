# `make test-install` builds memperf twice more. Its tests are in a file that `make test` does not
# collect.
.PHONY: test-install

test-programs: man

test-install: dist deb
	$(Q)MEMPERF_VERSION=$(VERSION) $(RUN_PYTEST) -n 0 tests/install/check_packages.py
