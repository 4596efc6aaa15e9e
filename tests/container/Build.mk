$(O)/tests/container/dump-spans: $(O)/tests/container/dump-spans.o $(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK)

# So that it is built with the sanitizers too.
unit-tests: $(O)/tests/container/dump-spans
