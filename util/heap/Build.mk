HEAP_LIBRARY := $(O)/libmemperf-heap.so
HEAP_SOURCES := $(wildcard util/heap/preload/*.c)

all: $(HEAP_LIBRARY)

# Never sanitized, as it runs in other programs. It has an unwinder of its own because the shared
# one allocates under a lock. -fno-builtin keeps calloc from being "optimised" into a call of itself.
# Its symbol table, which it edits, shares no page with code.
# Stripped, so that reports show its variables as the library and not as the program's.
$(HEAP_LIBRARY): $(HEAP_SOURCES) util/heap/preload/preload.h util/heap/log.h
	$(call SAY,LINK)
	@mkdir -p $(@D)
	$(Q)$(CC) $(SOURCE_FLAGS) $(filter-out -fsanitize%,$(CFLAGS)) -fPIC -fvisibility=hidden -fno-builtin-malloc \
		-fno-builtin-calloc -fno-plt -shared -static-libgcc -Wl,-z,now,-z,separate-code -s $(HEAP_SOURCES) -o $@
