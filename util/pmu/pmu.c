// SPDX-License-Identifier: GPL-2.0
#include "util/pmu/pmu.h"

/* The bits that a term occupies. Its value fills them from the lowest up. */
struct format {
	__u64 *config;
	u64 mask;
};

static const struct pmu_driver plain_driver;

struct pmu *pmu__new(const struct host *host, const char *name)
{
	s64 type = host__number(host, -1, PMU_FOLDER "/%s/type", name);
	struct error ignored;
	struct pmu *pmu;
	char *cpus;

	if (type < 0)
		return NULL;
	pmu = must_calloc(1, sizeof(*pmu));
	pmu->host = host;
	pmu->name = must_strdup(name);
	pmu->type = type;
	pmu->driver = &plain_driver;

	/* Core PMUs call the list "cpus", and the others "cpumask". */
	cpus = host__read(host, PMU_FOLDER "/%s/cpus", name);
	pmu->is_core = cpus || !strcmp(name, "cpu");
	if (!cpus)
		cpus = host__read(host, PMU_FOLDER "/%s/cpumask", name);
	pmu->has_cpu_list = cpus && !ranges__parse(&pmu->cpus, cpus, &ignored);
	free(cpus);
	return pmu;
}

void pmu__free(struct pmu *pmu)
{
	vec__free(&pmu->cpus);
	free(pmu->name);
	free(pmu);
}

const struct pmu *pmu__find(const struct host *host, const char *name)
{
	vec__each(pmu, &host->pmus)
		if (!strcmp((*pmu)->name, name))
			return *pmu;
	return NULL;
}

bool pmu__has(const struct pmu *pmu, const char *folder, const char *name)
{
	char *contents = host__read(pmu->host, PMU_FOLDER "/%s/%s/%s", pmu->name, folder, name);
	bool exists = contents;

	free(contents);
	return exists;
}

s64 pmu__capability(const struct pmu *pmu, const char *name, s64 fallback)
{
	return host__number(pmu->host, fallback, PMU_FOLDER "/%s/caps/%s", pmu->name, name);
}

__u64 *attr__config(struct perf_event_attr *attr, const char *name)
{
	static const char *const names[] = { "config", "config1", "config2", "config3" };
	__u64 *members[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return members[i];
	return NULL;
}

bool attr__parse_raw(const char *word, __u64 *config)
{
	const char *digits = word + (starts_with(word, "r0x") ? 3 : 1);
	size_t count = word[0] == 'r' ? strspn(digits, "0123456789abcdefABCDEF") : 0;

	if (!count || count > 16 || digits[count])
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

/* A format reads "config1:0-7,32". */
static bool read_format(const struct pmu *pmu, struct perf_event_attr *attr, const char *name,
			struct format *format)
{
	char *text = host__read(pmu->host, PMU_FOLDER "/%s/format/%s", pmu->name, name);
	char *colon = text ? strchr(text, ':') : NULL;
	ranges_t bits = { 0 };
	struct error ignored;

	*format = (struct format){ 0 };
	if (colon && !ranges__parse(&bits, colon + 1, &ignored)) {
		*colon = '\0';
		format->config = attr__config(attr, text);
		for (int bit = 0; bit < 64; bit++)
			format->mask |= (u64)ranges__contain(&bits, bit) << bit;
	}
	vec__free(&bits);
	free(text);
	return format->config && format->mask;
}

int pmu__set_term(const struct pmu *pmu, struct perf_event_attr *attr, const char *name, u64 value,
		  struct error *err)
{
	struct format format;
	u64 largest;

	if (!read_format(pmu, attr, name, &format))
		return error__set(err, "%s has no term '%s' that memperf can set", pmu->name, name);
	largest = UINT64_MAX >> (64 - __builtin_popcountl(format.mask));
	if (value > largest)
		return error__usage(err, "%s=%lu is too large: %s takes at most %lu", name, value,
				    pmu->name, largest);
	*format.config &= ~format.mask;
	for (u64 rest = format.mask; rest; rest &= rest - 1, value >>= 1)
		*format.config |= (value & 1) << __builtin_ctzl(rest);
	return 0;
}

u64 pmu__get_term(const struct pmu *pmu, const struct perf_event_attr *attr, const char *name)
{
	struct perf_event_attr copy = *attr;
	struct format format;
	u64 value = 0;
	int place = 0;

	if (!read_format(pmu, &copy, name, &format))
		return 0;
	for (u64 rest = format.mask; rest; rest &= rest - 1)
		value |= (*format.config >> __builtin_ctzl(rest) & 1) << place++;
	return value;
}
