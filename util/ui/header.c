// SPDX-License-Identifier: GPL-2.0
#include "util/ui/header.h"

void header__print(struct text *out, struct reader *reader, UNUSED bool full)
{
	text__printf(out, "# ========\n# hostname : %s\n# ========\n#\n",
		     reader__env(reader)->hostname ?: "");
}
