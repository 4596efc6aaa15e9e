// SPDX-License-Identifier: GPL-2.0
/*
 * Version 1 is exactly two words, and has no number. Later versions have a header that gives its
 * own length, then a block for each CPU that gives its own, so that writers can add words.
 */
#include "util/arm-spe/metadata.h"

#define CPU_MAGIC 0x1010101010101010

enum {
	V1_PMU_TYPE,
	V1_PER_CPU,
	V1_WORDS
};
enum {
	HEADER_VERSION,
	HEADER_LENGTH,
	HEADER_PMU_TYPE,
	HEADER_NR_CPUS,
	HEADER_WORDS
};
enum {
	CPU_MARK,
	CPU_NUMBER,
	CPU_NR_PARAMETERS,
	CPU_MIDR,
	CPU_PMU_TYPE,
	CPU_MIN_INTERVAL,
	CPU_EVENT_FILTER,
	CPU_WORDS
};

struct words {
	const u8 *data;
	size_t count;
};

static struct words words_of(const struct record *auxtrace_info)
{
	const u8 *data = (const u8 *)auxtrace_info + sizeof(struct perf_record_auxtrace_info);

	return (struct words){ data, record__room_from(auxtrace_info, data) / sizeof(u64) };
}

/* 0 past the end. */
static u64 word_at(const struct words *words, size_t index)
{
	return index < words->count ? load_u64(words->data + index * sizeof(u64)) : 0;
}

/* Moves the first `count` words to `taken`, if there are as many. */
static bool take_words(struct words *words, u64 count, struct words *taken)
{
	if (count > words->count)
		return false;
	*taken = (struct words){ words->data, count };
	words->data += count * sizeof(u64);
	words->count -= count;
	return true;
}

static bool take_header(struct words *words, struct words *header)
{
	return take_words(words, word_at(words, HEADER_LENGTH), header) &&
	       header->count >= HEADER_WORDS;
}

static bool take_cpu(struct words *words, struct words *cpu)
{
	u64 nr_parameters = word_at(words, CPU_NR_PARAMETERS);

	return word_at(words, CPU_MARK) == CPU_MAGIC && nr_parameters < words->count &&
	       take_words(words, CPU_MIDR + nr_parameters, cpu);
}

static int parse_cpus(struct spe_metadata *metadata, struct words *words, u64 count,
		      struct error *err)
{
	struct words cpu;

	for (u64 i = 0; i < count; i++) {
		if (!take_cpu(words, &cpu))
			return error__set(err,
					  "the SPE metadata is damaged at CPU entry %lu of %lu",
					  i + 1, count);
		vec__push(&metadata->cpus,
			  (struct spe_cpu){ .number = word_at(&cpu, CPU_NUMBER),
					    .midr = word_at(&cpu, CPU_MIDR),
					    .pmu_type = word_at(&cpu, CPU_PMU_TYPE),
					    .filterable_events = word_at(&cpu, CPU_EVENT_FILTER) });
		if (!i)
			metadata->any_cpu = metadata->cpus.at[0];
		else if (vec__last(&metadata->cpus).midr != metadata->any_cpu.midr)
			metadata->any_cpu = (struct spe_cpu){ 0 };
	}
	return 0;
}

int spe_metadata__parse(struct spe_metadata *metadata, const struct record *auxtrace_info,
			const struct env *env, struct error *err)
{
	struct words words = words_of(auxtrace_info), header;

	*metadata = (struct spe_metadata){ 0 };
	if (words.count == V1_WORDS) {
		metadata->pmu_type = word_at(&words, V1_PMU_TYPE);
		metadata->any_cpu.midr = env->cpuid ? strtoul(env->cpuid, NULL, 16) : 0;
		return 0;
	}
	if (!take_header(&words, &header))
		return error__set(err, "the header of the SPE metadata is damaged");
	metadata->pmu_type = word_at(&header, HEADER_PMU_TYPE);
	if (parse_cpus(metadata, &words, word_at(&header, HEADER_NR_CPUS), err)) {
		spe_metadata__free(metadata);
		return -1;
	}
	return 0;
}

void spe_metadata__free(struct spe_metadata *metadata)
{
	vec__free(&metadata->cpus);
}

struct spe_cpu spe_metadata__cpu(const struct spe_metadata *metadata, s32 number)
{
	if (number < 0 || !metadata->cpus.count)
		return metadata->any_cpu;
	vec__each(cpu, &metadata->cpus)
		if (cpu->number == number)
			return *cpu;
	return (struct spe_cpu){ 0 };
}

bool spe_metadata__has_pmu(const struct spe_metadata *metadata, u32 type)
{
	vec__each(cpu, &metadata->cpus)
		if (cpu->pmu_type && cpu->pmu_type == type)
			return true;
	return metadata->pmu_type == type;
}

struct label {
	const char *text;
	bool hex;
};

static void dump_words(const struct words *words, const struct label *labels, size_t nr_labels,
		       struct text *out)
{
	for (size_t i = 0; i < min_u64(words->count, nr_labels); i++)
		text__printf(out, labels[i].hex ? "%-21s:0x%lx\n" : "%-21s:%ld\n", labels[i].text,
			     word_at(words, i));
}

void spe_metadata__dump(const struct record *auxtrace_info, struct text *out)
{
	static const struct label v1_labels[V1_WORDS] = {
		{ "  PMU Type", false },
		{ "  Per CPU mmaps", false },
	};
	static const struct label header_labels[HEADER_WORDS] = {
		{ "  Header version", false },
		{ "  Header size", false },
		{ "  PMU type v2", false },
		{ "  CPU number", false },
	};
	static const struct label cpu_labels[CPU_WORDS] = {
		{ "    Magic", true },		{ "    CPU #", false },
		{ "    Num of params", false }, { "    MIDR", true },
		{ "    PMU Type", false },	{ "    Min Interval", false },
		{ "    Event Filter", true },
	};
	struct words words = words_of(auxtrace_info), header, cpu;

	if (words.count == V1_WORDS) {
		dump_words(&words, v1_labels, V1_WORDS, out);
	} else if (take_header(&words, &header)) {
		dump_words(&header, header_labels, HEADER_WORDS, out);
		for (u64 i = 0; i < word_at(&header, HEADER_NR_CPUS) && take_cpu(&words, &cpu); i++)
			dump_words(&cpu, cpu_labels, CPU_WORDS, out);
	}
}
