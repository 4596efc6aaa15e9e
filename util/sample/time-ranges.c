// SPDX-License-Identifier: GPL-2.0
#include "util/sample/time-ranges.h"

#include <ctype.h>
#include <math.h>

/* Exact, where strtod would lose nanoseconds. Leaves `*time` alone if there is no number. */
static const char *parse_seconds(const char *at, u64 *time)
{
	u64 seconds = 0, nanoseconds = 0;

	if (!isdigit((unsigned char)*at) && *at != '.')
		return at;
	for (; isdigit((unsigned char)*at) && seconds < UINT64_MAX / NSEC_PER_SEC / 10 - 1; at++)
		seconds = 10 * seconds + (*at - '0');
	if (*at == '.') {
		at++;
		for (u64 unit = NSEC_PER_SEC / 10; unit && isdigit((unsigned char)*at); unit /= 10)
			nanoseconds += unit * (*at++ - '0');
	}
	*time = seconds * NSEC_PER_SEC + nanoseconds;
	return at;
}

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, " \t\r\n");
}

static bool parse_absolute(ranges_t *ranges, const char *at)
{
	while (*(at = skip_spaces(at))) {
		struct range range = { 0 };
		const char *start = at;

		at = skip_spaces(parse_seconds(at, &range.first));
		if (*at == ',') {
			const char *stop = skip_spaces(at + 1);

			at = parse_seconds(stop, &range.last);
		} else if (*at) {
			return false;
		}
		range.last = range.last ?: UINT64_MAX;
		if (at == start || range.first > range.last)
			return false;
		vec__push(ranges, range);
	}
	return ranges->count;
}

static bool parse_share(const char *item, double *from, double *to)
{
	char *at;
	u64 number = 1;

	*from = strtod(item, &at);
	if (at == item || *at++ != '%')
		return false;
	if (*at == '-') {
		*to = strtod(at + 1, &at);
		return !strcmp(at, "%");
	}
	if (*at && (*at != '/' || !parse_u64(at + 1, &number) || !number))
		return false;
	*to = *from * number;
	*from *= number - 1;
	return true;
}

static bool parse_shares(ranges_t *ranges, const char *text, const struct env *env)
{
	u64 duration = env->last_sample_time - env->first_sample_time;
	strings_t items = { 0 };
	bool valid = true;

	strings__split(&items, text, ",");
	vec__each(item, &items) {
		struct range range;
		double from, to;

		valid = parse_share(*item, &from, &to) && from >= 0 && from <= to && to <= 100;
		if (!valid)
			break;
		range.first = env->first_sample_time + (u64)round(from / 100 * duration);
		range.last = env->first_sample_time + (u64)round(to / 100 * duration);
		/* So that neighbouring shares have no sample in common. */
		range.last -= range.last > range.first && range.last != env->last_sample_time;
		vec__push(ranges, range);
	}
	strings__free(&items);
	return valid;
}

int time_ranges__parse(ranges_t *ranges, const char *text, const struct env *env, struct error *err)
{
	bool is_share = strchr(text, '%');

	if (is_share && !env->last_sample_time) {
		error__set(err,
			   "--time: the recording does not give its first and last sample times");
		return error__advise(err, "Give the range in seconds: --time START,STOP");
	}
	if (is_share ? parse_shares(ranges, text, env) : parse_absolute(ranges, text))
		return 0;
	error__usage(err, "--time: '%s' is not a range of time", text);
	return error__advise(err,
			     "Write START,STOP in seconds, or a share such as 10%%/2 or 0%%-10%%.");
}
