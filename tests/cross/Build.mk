# make test-cross builds with clang, and for arm64 and ppc64el, and runs the unit tests and the
# tests of reading under qemu-user. It needs `scripts/packages install test cross`, and downloads
# the other machines' libraries. test-cross-arm64, test-cross-ppc64el and test-clang are its parts.

CROSS_ARCHITECTURES := arm64 ppc64el
TRIPLET_arm64 := aarch64-linux-gnu
TRIPLET_ppc64el := powerpc64le-linux-gnu
EMULATOR_arm64 := qemu-aarch64
EMULATOR_ppc64el := qemu-ppc64le

# These record, or put caps on the process, which would be the emulator. tests/conftest.py skips
# single tests that record. And a vdso is its machine's own.
NATIVE_TESTS := $(addprefix tests/cli/test_,heap.py limits.py timer.py timer_stepping.py)
READING_TESTS := $(filter-out $(NATIVE_TESTS),$(wildcard tests/cli/test_*.py)) \
	--deselect tests/cli/test_symbols.py::test_vdso

CROSS_TARGETS := $(CROSS_ARCHITECTURES:%=test-cross-%)
SYSROOT = $(abspath $(O))/cross/$*/sysroot

.PHONY: test-cross test-clang test-reading $(CROSS_TARGETS)

test-cross: test-clang $(CROSS_TARGETS)

test-clang: | $(LIBPERF)/libperf.a
	$(Q)$(MAKE) --no-print-directory O=$(O)/clang LIBPERF=$(LIBPERF) CC=clang test-reading

$(O)/cross/%/sysroot.done:
	$(call SAY,FETCH)
	$(Q)tests/cross/make-sysroot $(SYSROOT) $* && touch $@

$(CROSS_TARGETS): test-cross-%: $(O)/cross/%/sysroot.done | $(LIBPERF)/libperf.a
	$(Q)PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
		PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET_$*)/pkgconfig \
		$(MAKE) --no-print-directory O=$(O)/cross/$* LIBPERF=$(O)/cross/$*/libperf \
		KERNEL_SOURCE=$(LIBPERF) CC='$(TRIPLET_$*)-gcc --sysroot=$(SYSROOT)' \
		AR=$(TRIPLET_$*)-ar RUNNER='$(EMULATOR_$*) -L $(SYSROOT)' test-reading

$(O)/tests/cross/two-paths: %: %.o
	$(call SAY,LINK)
	$(Q)$(CC) $< -o $@

test-reading: all $(UNIT_TESTS:%=$(O)/%) $(O)/tests/cross/two-paths
	$(Q)for unit in $(UNIT_TESTS:%=$(O)/%); do \
		$(RUNNER) $$unit >$$unit.log 2>&1 || { cat $$unit.log; exit 1; }; done
	$(Q)MEMPERF_RUNNER='$(RUNNER)' $(RUN_PYTEST) \
		$(or $(TESTS),$(READING_TESTS) tests/cross/check_heap_library.py)
