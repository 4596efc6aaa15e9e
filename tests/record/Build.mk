# memperf with the fake kernel in place of the calls that reach the real one.
FAKED_CALLS := syscall ioctl mmap munmap poll read close waitpid uname stat open fopen opendir
FAKE_KERNEL_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard tests/record/fake-*.c))

$(O)/tests/record/memperf-on-fake: $(TOOL_OBJECTS) $(FAKE_KERNEL_OBJECTS) $(O)/libmemperf.a
	$(call SAY,LINK)
	$(Q)$(LINK) $(FAKED_CALLS:%=-Wl,--wrap=%)

test-programs: $(O)/tests/record/memperf-on-fake
