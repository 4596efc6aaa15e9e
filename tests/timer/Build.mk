# make test-timer  checks the timer sampler on every loop, compiler and level (a few minutes)

.PHONY: test-timer

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
TIMER_CHECKERS := $(O)/tests/timer/single-step $(O)/tests/timer/random-steps

$(TIMER_CHECKERS): %: %.o $(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK)

test-programs test-timer: $(TIMER_CHECKERS)
endif

test-timer: all
	$(Q)PYTHONPATH=tests MEMPERF_BUILD=$(abspath $(O)) /usr/bin/python3 -m timer.truth
