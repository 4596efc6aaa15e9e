# make bench [BENCH='--only report --runs 3']; see Documentation/performance.md.
BENCH_GENERATOR := $(O)/tests/bench/generate

$(BENCH_GENERATOR): $(addprefix $(O)/tests/,bench/generate.o bench/traffic.o unit/spe-encoder.o) \
		$(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK)

test-programs: $(BENCH_GENERATOR)

.PHONY: bench
bench: all $(BENCH_GENERATOR)
	$(Q)PYTHONPATH=tests /usr/bin/python3 -m bench.run --build $(O) $(BENCH)
