/* SPDX-License-Identifier: GPL-2.0 */
/* The AUXTRACE_INFO record of an SPE trace: which PMUs wrote it, on what kind of CPU. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/env.h"

/* What the recording does not say is 0. */
struct spe_cpu {
	s64 number;
	u64 midr;
	u64 pmu_type;
	u64 filterable_events;
};

struct spe_metadata {
	u64 pmu_type;
	VEC(struct spe_cpu) cpus;
	struct spe_cpu any_cpu; /* for a per-thread trace; unknown if the CPUs differ */
};

int spe_metadata__parse(struct spe_metadata *metadata, const struct record *auxtrace_info,
			const struct env *env, struct error *err);
void spe_metadata__free(struct spe_metadata *metadata);

/* `number` is -1 for a per-thread trace. */
struct spe_cpu spe_metadata__cpu(const struct spe_metadata *metadata, s32 number);
bool spe_metadata__has_pmu(const struct spe_metadata *metadata, u32 type);

/* Appends the lines of `report -D` for a record that parses. */
void spe_metadata__dump(const struct record *auxtrace_info, struct text *out);

#define SPE_CPU_MODEL(implementer, part) ((implementer) << 12 | (part))

/* Without variant and revision. */
static inline u32 spe_cpu__model(const struct spe_cpu *cpu)
{
	return SPE_CPU_MODEL(cpu->midr >> 24 & 0xff, cpu->midr >> 4 & 0xfff);
}
