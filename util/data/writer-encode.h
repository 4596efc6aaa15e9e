/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a recording that the writer makes from its events and features. */
#pragma once

#include "util/data/writer.h"

/* Fills FEATURE_EVENT_DESC and FEATURE_GROUP_DESC. */
void encode_event_features(struct text features[NR_FEATURES], const struct event_list *events);
/* Appends what lies between a file's header and its data, and says where in `header`. */
void encode_attr_section(struct text *out, struct file_header *header,
			 const struct event_list *events);
/* The records that name the events; a file that is never finished has no other names. */
void encode_event_names(struct text *out, const struct event_list *events);
/* All that a stream starts with. */
int encode_stream_start(struct text *out, const struct event_list *events,
			const struct text features[NR_FEATURES], struct error *err);
/* Appends what follows the data of a file with that header, and sets its feature bits. */
void encode_feature_sections(struct text *out, struct file_header *header,
			     const struct text features[NR_FEATURES]);
