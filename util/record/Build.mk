$(O)/util/record/libperf-internal.o: INCLUDES += $(LIBPERF_INTERNAL)
LINT_FLAGS += $(LIBPERF_INTERNAL)
