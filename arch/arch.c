// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"

static const struct {
	const char *prefix;
	const struct arch_hooks *hooks;
} architectures[] = {
	{ "x86", &x86_hooks },	     { "aarch64", &arm64_hooks },   { "arm64", &arm64_hooks },
	{ "ppc64", &powerpc_hooks }, { "powerpc", &powerpc_hooks },
};

const struct arch_hooks *arch__hooks(const char *machine)
{
	static const struct arch_hooks none;

	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		if (starts_with(machine, architectures[i].prefix))
			return architectures[i].hooks;
	return &none;
}
