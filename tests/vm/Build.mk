# `make test-vm` records in an emulated guest. It needs `scripts/packages install vm`, and downloads
# a kernel. Its tests are named check_*.py, so that `make test` does not collect them.
VM := $(O)/tests/vm
VM_MODULE_SOURCES := $(wildcard tests/vm/modules/*)

.PHONY: test-vm vm-programs

$(VM)/kernel/vmlinuz: tests/vm/unpack-kernel
	$(call SAY,FETCH)
	$(Q)$< $(@D)

# Kbuild writes beside the sources, and must not inherit our O= or CFLAGS.
$(VM)/modules/modules.order: $(VM_MODULE_SOURCES) $(VM)/kernel/vmlinuz
	$(call SAY,KBUILD)
	$(Q)mkdir -p $(@D) && cp -p $(VM_MODULE_SOURCES) $(@D)
	$(Q)env -i PATH="$$PATH" make -s -C $(VM)/kernel/headers \
		-f $(realpath $(VM)/kernel/source)/Makefile M=$(abspath $(@D)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	$(Q)touch $@

$(VM)/feed $(VM)/without-call: $(VM)/%: tests/vm/%.c tests/vm/modules/access.h
	$(call SAY,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) -I. -O2 -g -no-pie $< -o $@

vm-programs: all $(VM)/modules/modules.order $(VM)/feed $(VM)/without-call

test-vm: vm-programs
	$(Q)MEMPERF_BUILD=$(abspath $(O)) PYTHONPATH=tests $(PYTEST) -q -p vm.guest \
		-o python_files='check_*.py' $(or $(TESTS),tests/vm)
