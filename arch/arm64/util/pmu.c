// SPDX-License-Identifier: GPL-2.0
/* The Arm Statistical Profiling Extension. */
#include <errno.h>

#include "arch/arch.h"
#include "arch/arm64/util/mem-events.h"

#define SPE_DEFAULT_PERIOD 4096
#define SPE_PERIOD_STEP 256
#define MIDR_FILE "devices/system/cpu/cpu%d/regs/identification/midr_el1"

#define AUXTRACE_ARM_SPE 4
#define SPE_METADATA_VERSION 2
#define SPE_CPU_MAGIC 0x1010101010101010

static u64 spe__default_period(const struct pmu *pmu)
{
	return max_u64(SPE_DEFAULT_PERIOD, pmu__capability(pmu, "min_interval", 0));
}

static int spe__adjust(struct event_spec *event, struct error *err)
{
	struct perf_event_attr *attr = &event->attr;
	u64 period = max_u64(attr->sample_period & -SPE_PERIOD_STEP, SPE_PERIOD_STEP);

	if (attr->freq)
		return error__usage(err, "SPE has no frequency mode: give a period, with -c");
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		return error__usage(err, "SPE records no call chains");
	if (period != attr->sample_period)
		notice("%s counts in steps of %d, so the period is %lu", event->pmu->name,
		       SPE_PERIOD_STEP, period);
	attr->sample_period = period;
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR)
		return pmu__set_term(event->pmu, attr, "pa_enable", 1, err);
	if (pmu__get_term(event->pmu, attr, "pa_enable"))
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	return 0;
}

static void spe__explain(const struct event_spec *event, struct error *err)
{
	if (err->code == EACCES && pmu__get_term(event->pmu, &event->attr, "pct_enable"))
		error__advise(err, "pct_enable is for the privileged.");
	if (err->code == EOPNOTSUPP)
		error__advise(err,
			      "This CPU's SPE may lack one of the filters, and sysfs does not "
			      "say which. To sample every operation: memperf record -e arm_spe//");
	if (err->code == EBUSY)
		error__advise(err, "SPE takes one event on each CPU, and its per-task and CPU-wide "
				   "users exclude each other.");
}

static void describe_cpu(const struct pmu *pmu, int cpu, struct text *words)
{
	u64 parameters[] = {
		host__number(pmu->host, 0, MIDR_FILE, cpu),
		pmu->type,
		pmu__capability(pmu, "min_interval", 0),
		pmu__capability(pmu, "event_filter", 0),
	};
	u64 header[] = { SPE_CPU_MAGIC, cpu, ARRAY_SIZE(parameters) };

	text__append(words, header, sizeof(header));
	text__append(words, parameters, sizeof(parameters));
}

static void spe__describe(const struct pmu *pmu, const cpus_t *cpus, struct text *words)
{
	u64 header[] = { SPE_METADATA_VERSION, 4, pmu->type, cpus->count };

	text__append(words, header, sizeof(header));
	vec__each(cpu, cpus) {
		const struct pmu *own = pmu;

		vec__each(sibling, &pmu->host->pmus)
			if ((*sibling)->driver == pmu->driver && pmu__covers(*sibling, *cpu))
				own = *sibling;
		describe_cpu(own, *cpu, words);
	}
}

static const struct aux_format spe_format = { AUXTRACE_ARM_SPE, spe__describe };

static const struct pmu_driver spe_driver = {
	/* Records need timestamps to be matched with context switches. */
	.default_terms = "ts_enable=1,jitter=1",
	.default_period = spe__default_period,
	.adjust = spe__adjust,
	.explain = spe__explain,
	.aux = &spe_format,
};

static void arm64__init_pmu(struct pmu *pmu)
{
	if (!starts_with(pmu->name, "arm_spe_"))
		return;
	pmu->driver = &spe_driver;
	pmu->mem_events = spe_mem_events;
}

static char *arm64__cpuid(const struct host *host)
{
	return host__read(host, MIDR_FILE, host->online.at[0]);
}

static bool has_spe_device(const struct host *host)
{
	strings_t devices = host__list(host, "bus/platform/devices");
	bool found = false;

	/* "arm,spe-v1" from ACPI; device trees call the node "spe-pmu". */
	vec__each(device, &devices)
		found |= strstr(*device, "spe-v1") || strstr(*device, "spe-pmu");
	strings__free(&devices);
	return found;
}

static void arm64__explain_absence(const struct host *host, struct error *err)
{
	char *meltdown = host__read(host, "devices/system/cpu/vulnerabilities/meltdown");
	strings_t module = host__list(host, "module/arm_spe_pmu");

	if (meltdown && strstr(meltdown, "PTI"))
		error__advise(err, "Kernel page table isolation (KPTI) is on, and the SPE driver "
				   "refuses to run with it. Boot with kpti=off.");
	if (!module.count)
		error__advise(err, "The SPE driver is not loaded: run 'modprobe arm_spe_pmu'. Some "
				   "distributions ship it in linux-modules-extra.");
	if (!has_spe_device(host))
		error__advise(err,
			      "The firmware describes no SPE device: the CPU lacks SPE, it is off "
			      "in the firmware, or a virtual machine hides it. Use bare metal.");
	else if (module.count)
		error__advise(err, "'dmesg | grep arm_spe' shows why the driver gave up.");
	strings__free(&module);
	free(meltdown);
}

const struct arch_hooks arm64_hooks = {
	.init_pmu = arm64__init_pmu,
	.cpuid = arm64__cpuid,
	.explain_absence = arm64__explain_absence,
};
