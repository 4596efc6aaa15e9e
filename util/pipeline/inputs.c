// SPDX-License-Identifier: GPL-2.0
#include "util/pipeline/inputs.h"

int inputs__read(const struct session_options *options, input_fn *read, void *context,
		 struct error *err)
{
	const strings_t *paths = &options->inputs;
	enum exit_status status = EXIT_WHOLE;

	for (size_t i = 0; i < max_u64(paths->count, 1); i++) {
		struct session *session =
			session__open_path(options, paths->count ? paths->at[i] : NULL, err);
		int outcome = session ? read(context, session, err) : -1;

		if (outcome >= 0)
			status = session__conclude(session) ?: status;
		if (outcome != INPUT_KEPT)
			session__close(session);
		if (outcome < 0)
			return -1;
	}
	return status;
}
