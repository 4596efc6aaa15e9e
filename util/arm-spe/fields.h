/* SPDX-License-Identifier: GPL-2.0 */
/* What an SPE record tells beyond the usual sample, as sort keys and script fields. */
#pragma once

#include "util/sample/field.h"

extern const struct field_set spe_fields;
