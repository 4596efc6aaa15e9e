# Needs duckdb and go on the PATH; see Documentation/exports.md.
.PHONY: test-consumers
test-consumers: all
	$(Q)MEMPERF_BUILD=$(abspath $(O)) $(PYTEST) -q tests/consumers/consumers.py
