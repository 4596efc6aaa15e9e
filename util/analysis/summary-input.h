/* SPDX-License-Identifier: GPL-2.0 */
/* One recording while it is being added to a summary, and the steps that add it. */
#pragma once

#include "util/analysis/cost.h"
#include "util/analysis/rows.h"
#include "util/analysis/summary.h"
#include "util/analysis/timer-classes.h"

/* Each has rows of its own, as the product of them all would have nearly one for each sample. */
enum grouping {
	BY_LEVEL,
	BY_OBJECT,
	BY_FUNCTION,
	BY_MEMBER,
	BY_NODES,
	NR_GROUPINGS
};

/* No more can have the share that a finding needs. */
#define MOST_CLOSE_LOOKS (100 / FINDING_LEAST_PERCENT)

/* One of the recording's costliest objects. */
struct chosen_object {
	u32 index; /* among the summary's objects */
	struct amount amount;
};

struct summary_input {
	struct summary *summary;
	struct session *session;
	struct recording *recording;
	struct cost_model model;
	struct rows *rows[NR_GROUPINGS]; /* NULL where the recording cannot support one */
	struct access_log *log;
	struct timer_classes classes;
	VEC(u32) events;
	VEC(struct chosen_object) chosen;
};

/* summary-rows.c: reads the samples, and adds the rows to the summary's tables. */
int summary_input__read(struct summary_input *input, struct error *err);
/* Appends an object's name to `out`, and returns the binary that its entry has. */
const char *object_name__entry(const struct object_name *name, struct text *out);

/* summary-blame.c: gathers one recording's traits, and then adds them to the summary's. */
#define ALL_OBJECTS UINT64_MAX

struct table blames__new(void);
/* `object` is an index among the summary's, or ALL_OBJECTS. */
void blames__add(struct table *blames, u64 object, const struct field_value *culprit,
		 struct amount amount);
/* Also frees them. */
void blames__settle(struct table *blames, struct summary *summary);

/* summary-sampling.c */
void summary_input__describe_sampling(struct summary_input *input);
/* Once every name has been looked up. Returns EXIT_WHOLE or EXIT_PARTIAL. */
int summary_input__conclude(struct summary_input *input);

/* summary-spread.c: the sizes, spreads and heat maps of the chosen objects. */
int summary_input__look_closely(struct summary_input *input, struct error *err);

/* summary-findings.c */
void summary__add_contentions(struct summary *summary, const struct sharing *sharing,
			      const struct cost_model *model);
void summary__draw_findings(struct summary *summary);

static inline const char *summary__keep(struct summary *summary, const char *string)
{
	return string ? names__intern(&summary->names, string, strlen(string)) : NULL;
}
