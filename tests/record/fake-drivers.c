// SPDX-License-Identifier: GPL-2.0
/* What the perf core and the PMU drivers refuse, as read in the source of Linux 7.3. */
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>

#include "tests/record/fake-kernel.h"
#include "util/base/file.h"
#include "util/base/ranges.h"
#include "util/base/words.h"

#define INTEL_LOADS 0x1cd
#define INTEL_LOADS_AUX 0x8203
#define SPE_PRIVILEGED_BITS 0x6 /* pa_enable and pct_enable */

static s64 number_in(const char *path, s64 fallback)
{
	char *text = file__read_trimmed(path);
	s64 value = text ? strtoll(text, NULL, 0) : fallback;

	free(text);
	return value;
}

static const char *pmu_path(const char *pmu, const char *file)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/bus/event_source/devices/%s/%s", getenv("SYSFS_PATH"), pmu,
		 file);
	return path;
}

static bool has(const struct fake_event *event, const char *file)
{
	return number_in(pmu_path(event->pmu, file), -1) >= 0;
}

static bool allowed(int highest_paranoid)
{
	char *status = file__read_all("/proc/self/status", NULL);
	bool capable = status && !strstr(status, "CapEff:\t0000000000000000");

	free(status);
	return capable || number_in("/proc/sys/kernel/perf_event_paranoid", 2) <= highest_paranoid;
}

static bool find_pmu(struct fake_event *event)
{
	u64 type = event->attr.type;
	glob_t found = { 0 };

	if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
		type = event->attr.config >> PERF_PMU_TYPE_SHIFT ?: PERF_TYPE_RAW;
	glob(pmu_path("*", "type"), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if ((u64)number_in(found.gl_pathv[i], -1) == type)
			snprintf(event->pmu, sizeof(event->pmu), "%s",
				 basename(dirname(found.gl_pathv[i])));
	globfree(&found);
	return *event->pmu;
}

static bool lists_cpu(const char *path, int cpu)
{
	char *list = file__read_trimmed(path);
	ranges_t cpus = { 0 };
	struct error ignored;
	bool listed = !list || cpu < 0 ||
		      (!ranges__parse(&cpus, list, &ignored) && ranges__contain(&cpus, cpu));

	vec__free(&cpus);
	free(list);
	return listed;
}

static int check_core(struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!allowed(2) || (event->pid < 0 && !allowed(0)) ||
	    ((!attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR) && !allowed(1)))
		return EACCES;
	if ((attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE) == PERF_SAMPLE_WEIGHT_TYPE ||
	    (attr->freq && (s64)attr->sample_freq >
				   number_in("/proc/sys/kernel/perf_event_max_sample_rate", 0)) ||
	    (event->pid < 0 && event->cpu < 0))
		return EINVAL;
	if (event->leader != event &&
	    (event->leader->cpu != event->cpu || event->leader->pid != event->pid))
		return EINVAL;
	if (!lists_cpu(pmu_path("../../../devices/system/cpu", "online"), event->cpu))
		return ENODEV;
	if (!find_pmu(event) || !lists_cpu(pmu_path(event->pmu, "cpus"), event->cpu) ||
	    !lists_cpu(pmu_path(event->pmu, "cpumask"), event->cpu))
		return ENOENT;
	return 0;
}

static bool is_in_group_with(const struct fake_event *event, const struct fake_event *other)
{
	return other->fd >= 0 && other->leader == event->leader;
}

static int check_x86_core(const struct fake_event *event, const fake_events_t *others)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 max_precise = number_in(pmu_path(event->pmu, "caps/max_precise"), 0);
	bool follows_aux = false;

	parse_u64(getenv("FAKE_MAX_PRECISE") ?: "", &max_precise);
	if (attr->precise_ip > max_precise)
		return EOPNOTSUPP;
	if ((attr->precise_ip && !attr->sample_period) ||
	    (attr->config == INTEL_LOADS && attr->config1 > UINT16_MAX))
		return EINVAL;
	if (attr->config != INTEL_LOADS || !has(event, "events/mem-loads-aux"))
		return 0;
	vec__each(other, others)
		follows_aux |=
			is_in_group_with(event, *other) && (*other)->attr.config == INTEL_LOADS_AUX;
	if (attr->sample_type & PERF_SAMPLE_DATA_SRC && !follows_aux)
		return ENODATA;
	return attr->precise_ip == 3 ? EINVAL : 0;
}

static int check_ibs(const struct fake_event *event, const fake_events_t *others)
{
	const struct perf_event_attr *attr = &event->attr;
	bool filters = has(event, "format/swfilt") && attr->config2 & 1;
	u64 ldlat = has(event, "caps/ldlat") ? attr->config1 & 0xfff : 0;

	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return EOPNOTSUPP;
	if (attr->exclude_host || attr->exclude_guest || attr->exclude_idle ||
	    ((attr->exclude_user || attr->exclude_kernel || attr->exclude_hv) && !filters) ||
	    (!attr->freq && (attr->sample_period & ~15UL) < 144) ||
	    (ldlat && (ldlat < 128 || ldlat > 2048)))
		return EINVAL;
	vec__each(other, others)
		if (is_in_group_with(event, *other) && (*other)->attr.type == attr->type)
			return EINVAL;
	return 0;
}

static int check_spe(const struct fake_event *event, const fake_events_t *others)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 filterable = number_in(pmu_path(event->pmu, "caps/event_filter"), 0);

	if (attr->exclude_idle || (attr->config1 | attr->config3) & ~filterable)
		return EOPNOTSUPP;
	if (attr->freq)
		return EINVAL;
	if (attr->config & SPE_PRIVILEGED_BITS && !allowed(1))
		return EACCES;
	vec__each(each, others) {
		const struct fake_event *other = *each;

		if (other->fd < 0 || other->attr.type != attr->type)
			continue;
		if ((other->pid < 0) != (event->pid < 0) ||
		    (other->pid == event->pid && other->cpu == event->cpu))
			return EBUSY;
	}
	return 0;
}

/* Some of the sampling codes are reserved. */
static int check_power(const struct fake_event *event)
{
	u64 sample_mode = event->attr.config >> 24 & 0x1f;

	return (sample_mode & 3) == 3 || sample_mode == 0x10 ? EINVAL : 0;
}

bool fake_event__is_spe(const struct fake_event *event)
{
	return starts_with(event->pmu, "arm_spe_");
}

int fake_drivers__check(struct fake_event *event, const fake_events_t *others)
{
	int refusal = check_core(event);

	if (refusal)
		return refusal;
	if (fake_event__is_spe(event))
		return check_spe(event, others);
	if (!strcmp(event->pmu, "ibs_op"))
		return check_ibs(event, others);
	if (has(event, "caps/max_precise"))
		return check_x86_core(event, others);
	return has(event, "format/sample_mode") ? check_power(event) : 0;
}
