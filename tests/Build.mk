PYTEST ?= /usr/bin/python3 -m pytest
RUN_PYTEST = MEMPERF_BUILD=$(abspath $(O)) $(PYTEST) -q -n auto
SANITIZED := $(O)/sanitized
UNIT_TESTS := $(patsubst %.c,%,$(wildcard tests/unit/test-*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test-%,$(wildcard tests/unit/*.c))

.PHONY: test test-programs unit-tests sanitized-unit-tests

$(UNIT_TESTS:%=$(O)/%): $(O)/%: $(O)/%.o $(UNIT_SUPPORT:%.c=$(O)/%.o) $(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK) -lcmocka

unit-tests: $(UNIT_TESTS:%=$(O)/%)

sanitized-unit-tests: | $(LIBPERF)/libperf.a
	$(Q)$(MAKE) --no-print-directory O=$(SANITIZED) LIBPERF=$(LIBPERF) CFLAGS='-O1 -g' \
		SANITIZE=address,undefined unit-tests

# Other Build.mk files add what their tests run as prerequisites of this.
test-programs: all sanitized-unit-tests

test: test-programs
	$(Q)$(RUN_PYTEST) $(TESTS)
