// SPDX-License-Identifier: GPL-2.0
/* POWER's marked-instruction sampling. */
#include "arch/arch.h"
#include "arch/powerpc/util/mem-events.h"

static void powerpc__init_pmu(struct pmu *pmu)
{
	if (pmu->is_core)
		pmu->mem_events = power_mem_events;
}

/* The processor version register, from a line such as "revision : 2.0 (pvr 0080 0200)". */
static char *powerpc__cpuid(UNUSED const struct host *host)
{
	char *revision = proc_value("/proc/cpuinfo", "revision");
	char *rest = revision ? strstr(revision, "pvr ") : NULL;
	char *cpuid = NULL;

	if (rest) {
		u64 version = strtoul(rest + strlen("pvr "), &rest, 16);

		cpuid = must_asprintf("0x%04lx%04lx", version, strtoul(rest, NULL, 16));
	}
	free(revision);
	return cpuid;
}

static void powerpc__explain_absence(UNUSED const struct host *host, struct error *err)
{
	error__advise(err,
		      "The CPU's PMU lists no mem-loads event: the kernel is older than the CPU, "
		      "or the partition runs in a compatibility mode. Use a newer kernel.");
}

const struct arch_hooks powerpc_hooks = {
	.init_pmu = powerpc__init_pmu,
	.cpuid = powerpc__cpuid,
	.explain_absence = powerpc__explain_absence,
};
