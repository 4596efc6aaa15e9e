// SPDX-License-Identifier: GPL-2.0
/* Intel PEBS and AMD IBS. */
#include <errno.h>

#include "arch/arch.h"
#include "arch/x86/util/mem-events.h"

/* An event code and its unit mask. */
#define INTEL_EVENT_MASK 0xffff
#define INTEL_CORE_LOADS 0x01cd
#define INTEL_ATOM_LOADS 0x05d0
#define INTEL_LOADS_AUX 0x8203

#define IBS_MIN_PERIOD 144

static bool is_intel_event(const struct event_spec *event, u64 code)
{
	return event->attr.type == event->pmu->type &&
	       (event->attr.config & INTEL_EVENT_MASK) == code;
}

static bool needs_aux_leader(const struct event_spec *event)
{
	return is_intel_event(event, INTEL_CORE_LOADS) &&
	       pmu__has(event->pmu, "events", "mem-loads-aux");
}

/*
 * On recent cores precise_ip 3 means counter 0, which the stores need. Loads there would be
 * refused, or take turns with the stores, and so would an auxiliary event that samples.
 */
static int intel__adjust(struct event_spec *event, UNUSED struct error *err)
{
	struct perf_event_attr *attr = &event->attr;

	if (event->precise_max &&
	    (needs_aux_leader(event) || is_intel_event(event, INTEL_ATOM_LOADS)))
		attr->precise_ip = min_u64(attr->precise_ip, 2);
	if (is_intel_event(event, INTEL_LOADS_AUX) &&
	    pmu__has(event->pmu, "events", "mem-loads-aux")) {
		attr->precise_ip = 0;
		attr->freq = 0;
		attr->sample_period = 0;
	}
	return 0;
}

static void intel__explain(const struct event_spec *event, struct error *err)
{
	if (err->code == ENODATA && needs_aux_leader(event))
		error__advise(err,
			      "This CPU needs a group: -e '{%s/mem-loads-aux/,%s/mem-loads/}:P'.",
			      event->pmu->name, event->pmu->name);
}

/* IBS cannot tell user from kernel. The driver does it with swfilt; before that, the recorder. */
static int ibs__adjust(struct event_spec *event, struct error *err)
{
	struct perf_event_attr *attr = &event->attr;

	if (!attr->freq && attr->sample_period < IBS_MIN_PERIOD)
		return error__usage(err, "IBS needs a period of at least %d", IBS_MIN_PERIOD);
	if (!attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv)
		return 0;
	if (pmu__has(event->pmu, "format", "swfilt"))
		return pmu__set_term(event->pmu, attr, "swfilt", 1, err);
	attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 0;
	return 0;
}

static void ibs__explain(const struct event_spec *event, struct error *err)
{
	if (err->code == EACCES && !pmu__has(event->pmu, "format", "swfilt"))
		error__advise(err,
			      "This kernel's IBS driver cannot sample user mode alone, so even "
			      "-U needs that privilege; Linux 6.14 can.");
	if (err->code == EINVAL && event->pmu->host->kernel_version < kernel_version(6, 2))
		error__advise(err, "Before Linux 6.2, IBS samples only whole CPUs: add -a.");
}

static const struct pmu_driver intel_driver = { .adjust = intel__adjust,
						.explain = intel__explain };
static const struct pmu_driver ibs_driver = { .adjust = ibs__adjust, .explain = ibs__explain };

static bool is_amd(const struct host *host)
{
	return host->cpuid && (starts_with(host->cpuid, "AuthenticAMD") ||
			       starts_with(host->cpuid, "HygonGenuine"));
}

static void x86__init_pmu(struct pmu *pmu)
{
	if (!strcmp(pmu->name, "ibs_op")) {
		pmu->driver = &ibs_driver;
		pmu->mem_events = pmu__capability(pmu, "ldlat", 0) == 1 ? amd_ldlat_mem_events
									: amd_mem_events;
	} else if (pmu->is_core && !is_amd(pmu->host)) {
		pmu->driver = &intel_driver;
		/* A guest without PEBS may still list the events. */
		if (pmu__capability(pmu, "max_precise", 1))
			pmu->mem_events = pmu__has(pmu, "events", "mem-loads-aux")
						  ? intel_aux_mem_events
						  : intel_mem_events;
	}
}

static char *x86__cpuid(UNUSED const struct host *host)
{
	static const char *const keys[] = { "cpu family", "model", "stepping" };
	char *vendor = proc_value("/proc/cpuinfo", "vendor_id");
	u64 numbers[ARRAY_SIZE(keys)] = { 0 };
	char *cpuid;

	if (!vendor)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		char *value = proc_value("/proc/cpuinfo", keys[i]);

		parse_u64(value ?: "", &numbers[i]);
		free(value);
	}
	cpuid = must_asprintf("%s-%lu-%lX-%lX", vendor, numbers[0], numbers[1], numbers[2]);
	free(vendor);
	return cpuid;
}

/* "GenuineIntel-6-8F-8" is recorded as "GenuineIntel,6,143,8". */
static char *x86__recorded_cpuid(const char *cpuid)
{
	static const int bases[] = { 10, 16, 16 };
	const char *rest = strchrnul(cpuid, '-');
	struct text text = { 0 };

	text__append(&text, cpuid, rest - cpuid);
	for (size_t i = 0; i < ARRAY_SIZE(bases) && *rest; i++) {
		text__printf(&text, ",%lu", strtoul(rest + 1, NULL, bases[i]));
		rest = strchrnul(rest + 1, '-');
	}
	return (char *)text__cstring(&text);
}

static void x86__explain_absence(const struct host *host, struct error *err)
{
	char *flags = proc_value("/proc/cpuinfo", "flags");
	const char *sampler = is_amd(host) ? "IBS" : "PEBS";
	bool has_core_pmu = false;

	vec__each(pmu, &host->pmus)
		has_core_pmu |= (*pmu)->is_core;
	if (!has_core_pmu)
		error__advise(
			err, "The kernel lists no CPU PMU, as in a virtual machine that hides it.");
	else if (flags && strstr(flags, " hypervisor"))
		error__advise(err, "This virtual machine has counters, but hides %s.", sampler);
	else
		error__advise(err,
			      "The kernel found no %s: the CPU may be newer than the kernel, or "
			      "the firmware may have turned it off.",
			      sampler);
	error__advise(err,
		      "For latencies and cache levels, record on bare metal or in a guest that "
		      "is given %s.",
		      sampler);
	free(flags);
}

const struct arch_hooks x86_hooks = {
	.init_pmu = x86__init_pmu,
	.cpuid = x86__cpuid,
	.recorded_cpuid = x86__recorded_cpuid,
	.explain_absence = x86__explain_absence,
	.has_timer_sampler = true,
};
