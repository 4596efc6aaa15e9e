/* SPDX-License-Identifier: GPL-2.0 */
/* The text of one record in `report -D`. */
#pragma once

#include "util/arm-spe/metadata.h"
#include "util/data/reader.h"
#include "util/sample/recording.h"

struct dumped_record {
	const struct record *record;
	u64 extent; /* as much of it as exists, with its payload */
	u64 position;
	u64 time;
	bool precedes_events; /* in a pipe, up to its first attribute */
	/* Of a sample, if it was decoded. */
	const struct task *task;
	const struct mapping *mapping;
};

struct dump_input {
	struct reader *reader;
	const struct recording *recording;
	const struct spe_metadata *spe; /* or NULL */
	u64 sample_type;		/* of all events together */
};

void dumped_record__print(const struct dumped_record *dumped, const struct dump_input *input,
			  struct text *out);

/* What follows the record's name, for a sample and for a record that perf itself writes. */
void dumped_sample__describe(const struct dumped_record *dumped, const struct dump_input *input,
			     struct text *out);
void dumped_user_record__describe(const struct dumped_record *dumped,
				  const struct dump_input *input, struct text *out);

/* As printf's %#lx, which leaves the 0x off a zero. */
void dump__hex(struct text *out, u64 value);

static inline struct bytes record__body(const struct record *record)
{
	return (struct bytes){ .at = (const u8 *)(record + 1),
			       .left = record->size - sizeof(*record) };
}
