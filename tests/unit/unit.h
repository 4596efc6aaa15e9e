/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>

#include "tests/unit/random.h"

#include <cmocka.h>
