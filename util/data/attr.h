/* SPDX-License-Identifier: GPL-2.0 */
/* An event's attribute as a recording stores it: of any size, in either byte order. */
#pragma once

#include "util/base/error.h"
#include "util/data/bytes.h"
#include "util/data/event.h"

#define ATTR_FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(u64))

/* Swaps the members that lie within `size` bytes. */
void attr__swap(void *attr, size_t size);

/* Takes all of `bytes`. What the recording lacks is zero; `size` stays as it was stored. */
struct perf_event_attr attr__read(struct bytes bytes);

/* Adds the event with that attribute and those ids. */
int event_list__add_stored(struct event_list *events, struct bytes attr, struct bytes ids,
			   struct error *err);
