/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks of each architecture. All of them are built on every host. */
#pragma once

#include "util/pmu/host.h"

extern const struct arch_hooks x86_hooks;
extern const struct arch_hooks arm64_hooks;
extern const struct arch_hooks powerpc_hooks;
