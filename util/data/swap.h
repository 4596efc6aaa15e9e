/* SPDX-License-Identifier: GPL-2.0 */
/* Records from a machine of the other byte order. */
#pragma once

#include "util/data/event.h"

/*
 * Puts a whole, plausible record into host byte order. What has no known structure stays as it is:
 * raw data, user stacks, traces, feature sections and extension payloads.
 */
void record__swap(struct record *record, const struct event_list *events);
