// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"

int cmd_mem_report(UNUSED int argc, char **argv, struct error *err)
{
	return error__set(err, "'%s' is not written yet", argv[0]);
}
