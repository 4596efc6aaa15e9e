include Makefile.perf
