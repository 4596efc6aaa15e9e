// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"

const struct arch_hooks *arch__hooks(enum arch arch)
{
	static const struct arch_hooks none;
	static const struct arch_hooks *const hooks[] = {
		[ARCH_X86_64] = &x86_hooks,
		[ARCH_ARM64] = &arm64_hooks,
		[ARCH_PPC64] = &powerpc_hooks,
	};

	return arch < ARRAY_SIZE(hooks) && hooks[arch] ? hooks[arch] : &none;
}
