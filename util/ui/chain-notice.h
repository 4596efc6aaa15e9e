/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "util/sample/recording.h"

/* For a command that shows call chains: says so if perf would find more frames than it will. */
void chain_notice__give(const struct recording *recording);
