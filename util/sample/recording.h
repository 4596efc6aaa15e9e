/* SPDX-License-Identifier: GPL-2.0 */
/* An open recording: all that is needed to make sense of its samples. */
#pragma once

#include <stdatomic.h>

#include "util/machine/timeline.h"

/* What did not make it into the samples. Complete once all of them have been read. */
struct losses {
	atomic_ulong samples;	       /* from LOST_SAMPLES records */
	atomic_ulong filtered_samples; /* those of them that a BPF filter dropped on purpose */
	atomic_ulong ring_records;     /* from LOST records */
	atomic_ulong ring_overflows;   /* the number of LOST records */
	atomic_ulong aux_truncated;
	atomic_ulong aux_collisions;
	atomic_ulong aux_gaps;
	atomic_ulong damaged_records; /* trace records and samples that could not be decoded */
	atomic_ulong skipped_bytes;   /* between good records */
	atomic_ulong cut_bytes;	      /* of a last record that the recording ends in */
};

struct recording {
	const char *path;
	const struct env *env;
	struct event_list *events;
	struct dso_table *dsos;
	struct timeline *timeline;
	struct losses losses;
	bool has_spe;
};
