// SPDX-License-Identifier: GPL-2.0
#include "util/ui/diagnosis.h"

#define MOST_MEMBERS 16
#define MOST_USES 6
#define MOST_THREADS 8

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static double share_of_cost(const struct sharing *sharing, u64 cost)
{
	return sharing->total_cost ? 100.0 * cost / sharing->total_cost : 0;
}

static void print_whereabouts(struct text *out, const struct sharing_object *object,
			      const struct env *env)
{
	const struct object_name *name = &object->name;

	if (name->kind == OBJECT_GLOBAL) {
		text__printf(out, "global %s in %s", symbol__name(name->dso, name->symbol),
			     name->dso->name);
	} else if (name->kind == OBJECT_HEAP) {
		text__string(out, "allocated at ");
		heap_site__print_place(name->site, out);
		if (*name->site->function)
			text__printf(out, " in %s", name->site->function);
	} else if (object->shared && name->dso) {
		text__printf(out, "shared memory %s", name->dso->path);
	} else if (name->kind == OBJECT_FILE) {
		text__printf(out, "mapped file %s", name->dso->path);
	} else if (object_kind__is_named(name->kind)) {
		object_name__print(name, out);
	} else {
		text__string(out, object_kind__why_unnamed(name->kind, env));
	}
}

void diagnosis__print_object(struct text *out, const struct sharing *sharing,
			     const struct sharing_object *object)
{
	size_t start = out->length;

	if (object->type)
		text__printf(out, "%s, ", object->type);
	print_whereabouts(out, object, sharing->env);
	if (object->size)
		text__printf(out, ", %lu byte%s", object->size, plural(object->size));
	text__escape_from(out, start);
}

static size_t count_processes(const sharing_threads_t *threads)
{
	struct table pids = TABLE_OF(u64, 1);
	size_t count;

	vec__each(thread, threads)
		table__get(&pids, &(u64){ thread->pid });
	count = pids.count;
	table__free(&pids);
	return count;
}

void diagnosis__print_evidence(struct text *out, const struct sharing *sharing,
			       const struct contended_line *line)
{
	const struct sharing_evidence *evidence = &line->evidence;
	size_t nr_processes = count_processes(&line->threads);

	if (evidence->hitms)
		text__printf(out, "%u HITM%s, ", evidence->hitms, plural(evidence->hitms));
	if (evidence->peer_snoops)
		text__printf(out, "%u peer snoop%s, ", evidence->peer_snoops,
			     plural(evidence->peer_snoops));
	if (evidence->interleaved)
		text__printf(out,
			     "%u sample%s of different threads close in time (within %.2g ms) "
			     "with at least one writing, ",
			     evidence->interleaved, plural(evidence->interleaved),
			     sharing->close_time / 1e6);
	text__printf(out, "among %u samples from %zu threads", line->nr_judged,
		     line->threads.count);
	if (nr_processes > 1)
		text__printf(out, " in %zu processes", nr_processes);
	if (line->nr_judged < line->nr_samples)
		text__printf(out, " (drawn from %lu)", line->nr_samples);
	if (evidence->other_snoops)
		text__printf(out, "; not counting %u snoop%s that may only have fetched the line",
			     evidence->other_snoops, plural(evidence->other_snoops));
}

/* "threads 11, 12 (worker), 13 (logger)" */
static void print_threads(struct text *out, const sharing_threads_t *threads)
{
	size_t count = min_u64(threads->count, MOST_THREADS);

	text__printf(out, "thread%s ", plural(threads->count));
	for (size_t i = 0; i < count; i++) {
		const struct sharing_thread *thread = &threads->at[i];

		text__printf(out, "%s%d", i ? ", " : "", thread->tid);
		if (i + 1 < count && !strcmp(thread->comm, thread[1].comm))
			continue;
		text__string(out, " (");
		text__name(out, thread->comm, 0);
		text__char(out, ')');
	}
	if (threads->count > count)
		text__printf(out, " and %zu more", threads->count - count);
}

static void print_use(struct text *out, const struct sharing_use *use)
{
	text__printf(out, "        %s by ", use->writes ? "written" : "read");
	print_threads(out, &use->threads);
	text__string(out, " in ");
	text__name(out, use->function, 0);
	if (use->source.file) {
		text__string(out, " at ");
		text__name(out, basename(use->source.file), 0);
		if (use->source.line)
			text__printf(out, ":%u", use->source.line);
	}
	text__printf(out, ", %u sample%s\n", use->nr_samples, plural(use->nr_samples));
}

/* Writes are the cause, so the busiest is shown however few samples it has. */
static void print_uses(struct text *out, const struct sharing_member *member)
{
	bool shows_write = false;
	size_t nr_shown = 0;

	vec__each(use, &member->uses) {
		if (nr_shown >= MOST_USES && (shows_write || !use->writes))
			continue;
		print_use(out, use);
		shows_write |= use->writes;
		nr_shown++;
	}
	if (nr_shown < member->uses.count)
		text__printf(out, "        and in %zu more place%s\n",
			     member->uses.count - nr_shown, plural(member->uses.count - nr_shown));
}

static void print_member(struct text *out, const struct contended_line *line,
			 const struct sharing_member *member)
{
	text__printf(out, "  0x%02x  ", member->offset);
	text__name(out, member->name, 0);
	if (member->size)
		text__printf(out, ", %u byte%s", member->size, plural(member->size));
	if (line->objects.count > 1)
		text__printf(out, ", in object %u", member->object + 1);
	text__char(out, '\n');
	print_uses(out, member);
}

static bool is_among_busiest(const struct contended_line *line, const struct sharing_member *member)
{
	size_t nr_ahead = 0;

	vec__each(other, &line->members)
		nr_ahead += other->nr_samples > member->nr_samples ||
			    (other->nr_samples == member->nr_samples && other < member);
	return nr_ahead < MOST_MEMBERS;
}

static void print_line(struct text *out, const struct sharing *sharing,
		       const struct contended_line *line)
{
	text__printf(out, "\ncache line %#lx\nverdict: %s\n", line->address,
		     verdict__name(line->verdict));
	vec__each(object, &line->objects) {
		text__string(out, "object: ");
		if (line->objects.count > 1)
			text__printf(out, "(%zu) ", object - line->objects.at + 1);
		diagnosis__print_object(out, sharing, object);
		text__char(out, '\n');
	}
	vec__each(member, &line->members)
		if (is_among_busiest(line, member))
			print_member(out, line, member);
	if (line->members.count > MOST_MEMBERS)
		text__printf(out, "  and %zu more with fewer samples\n",
			     line->members.count - MOST_MEMBERS);
	text__printf(out, "cost: %.2f%% of the %s\n", share_of_cost(sharing, line->cost),
		     env__is_timer_sampled(sharing->env) ? "time at known data addresses"
							 : "memory latency");
	text__string(out, "evidence: ");
	diagnosis__print_evidence(out, sharing, line);
	if (line->verdict == VERDICT_MIXED)
		text__printf(out, "; %u for the same bytes, %u for different ones",
			     line->evidence.for_same_bytes, line->evidence.for_other_bytes);
	text__string(out, "\nremedy: ");
	diagnosis__print_remedy(out, sharing, line);
	text__char(out, '\n');
}

void diagnosis__print_no_verdict(struct text *out, const struct sharing *sharing)
{
	text__string(out, "not enough evidence: ");
	if (!sharing->nr_accesses) {
		text__string(out, "no sample has a data address. Record with memperf c2c record.");
		return;
	}
	text__printf(out, "of %lu sample%s with an address, fewer than %d show threads contending",
		     sharing->nr_accesses, plural(sharing->nr_accesses), SHARING_LEAST_EVIDENCE);
	text__string(out, " for any one cache line.");
	if (!sharing->timed)
		text__string(out, " The samples have no times, so only snoops could show it.");
}

static void print_next_steps(struct text *out, const struct sharing *sharing)
{
	text__char(out, '\n');
	if (sharing->nr_suspects)
		text__printf(out,
			     "Several threads used %lu written line%s, but seldom or never at the "
			     "same time.\nThey may take turns, or have had too few CPUs.\n",
			     sharing->nr_suspects, plural(sharing->nr_suspects));
	if (sharing->nr_accesses)
		text__string(out, "Rare contention shows in a longer recording, or at a higher "
				  "sampling rate.\n");
}

void diagnosis__print(struct text *out, const struct sharing *sharing)
{
	size_t nr_left = sharing->lines.count - sharing->nr_described;
	u64 cost_left = 0;

	if (!sharing->lines.count) {
		diagnosis__print_no_verdict(out, sharing);
		print_next_steps(out, sharing);
		return;
	}
	text__printf(out, "%zu contended cache line%s of %u bytes, costliest first.\n",
		     sharing->lines.count, plural(sharing->lines.count), sharing->line_size);
	for (size_t i = 0; i < sharing->lines.count; i++) {
		if (i < sharing->nr_described)
			print_line(out, sharing, &sharing->lines.at[i]);
		else
			cost_left += sharing->lines.at[i].cost;
	}
	if (nr_left)
		text__printf(out, "\n--show-all shows the other %zu, with %.2f%% of the cost.\n",
			     nr_left, share_of_cost(sharing, cost_left));
}
