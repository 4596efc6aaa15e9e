# make test-timer   checks the timer sampler on every loop, compiler and level (a few minutes)
# make bench-timer  measures its classes and its cost on real programs

RUN_MODULE = PYTHONPATH=$(CURDIR)/tests MEMPERF_BUILD=$(abspath $(O)) /usr/bin/python3 -um

.PHONY: test-timer bench-timer

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
TIMER_CHECKERS := $(O)/tests/timer/single-step $(O)/tests/timer/random-steps

$(TIMER_CHECKERS): %: %.o $(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK)

test-programs: $(TIMER_CHECKERS)
endif

test-timer: all
	$(Q)$(RUN_MODULE) timer.truth

bench-timer: all
	$(Q)$(RUN_MODULE) timer.programs
