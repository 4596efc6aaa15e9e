# make fuzz [FUZZ='--seconds 600 spe records']  runs libFuzzer on the parsers; needs clang
# make test-limits                               reads costly files, 10 times the tests' size
# make test-races                                runs the reading commands under ThreadSanitizer

FUZZ_OBJECTS := $(O)/tests/fuzz/harness.o $(O)/tests/fuzz/targets.o \
	$(filter-out %/perf.o,$(TOOL_OBJECTS)) $(O)/libmemperf.a
CONFINED := -Wl,--wrap=open,--wrap=stat,--wrap=mmap,--wrap=munmap
VARIANT = $(MAKE) --no-print-directory LIBPERF=$(LIBPERF) CFLAGS='-O1 -g1'

.PHONY: fuzz fuzzer test-limits test-races

$(O)/tests/fuzz/fuzzer: $(O)/tests/fuzz/mutator.o $(FUZZ_OBJECTS)
	$(call SAY,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer $(CONFINED)

$(O)/tests/fuzz/replay: $(O)/tests/fuzz/replay.o $(FUZZ_OBJECTS)
	$(call SAY,LINK)
	$(Q)$(LINK) $(CONFINED)

# So that it is built with the sanitizers.
unit-tests: $(O)/tests/fuzz/replay

fuzzer: | $(LIBPERF)/libperf.a
	+$(Q)$(VARIANT) O=$(O)/fuzz CC=clang SANITIZE=address,undefined,fuzzer-no-link \
		$(O)/fuzz/tests/fuzz/fuzzer

fuzz: fuzzer
	$(Q)PYTHONPATH=tests /usr/bin/python3 -m fuzz.run --build $(O)/fuzz $(FUZZ)

test-limits: all
	$(Q)MEMPERF_MANY=40000 MEMPERF_BUILD=$(abspath $(O)) $(PYTEST) -q tests/cli/test_limits.py

test-races: | $(LIBPERF)/libperf.a
	+$(Q)$(VARIANT) O=$(O)/races SANITIZE=thread $(O)/races/memperf
	$(Q)MEMPERF_BUILD=$(abspath $(O)/races) $(PYTEST) -q tests/cli/test_boundaries.py
