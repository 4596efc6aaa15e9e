// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/sharing-names.h"

#include "util/symbols/own-code.h"

#define MOST_EARLY_WITNESSES 64

/* The samples of one thread and one instruction on one place in the line. */
struct site {
	u64 key[3];
	const struct access *first;
	u32 nr_samples;
	u32 size;
};

struct describer {
	struct contended_line *line;
	const struct judgement *judgement;
	u32 line_size;
	const struct namer *namer;
	line_records_t records;
};

static struct sharing_use use_of(const struct access *access, struct contended_line *line)
{
	const struct mapping *code = access->context->code;
	struct sharing_use use = { .writes = access->writes };
	struct inline_frame own;
	u64 address;

	if (!code) {
		use.function = contended_line__keep(line, must_asprintf("%#lx", access->ip));
		return use;
	}
	address = mapping__dso_address(code, access->ip);
	own = dso__find_own_code(code->dso, address);
	use.source = own.line;
	use.function = own.name
			       ?: contended_line__keep(
					  line, must_asprintf("%s[%lx]", code->dso->name, address));
	return use;
}

static int compare_threads(const void *left, const void *right)
{
	const struct sharing_thread *a = left, *b = right;

	return compare_u64(a->tid, b->tid) ?: compare_u64(a->pid, b->pid) ?: strcmp(a->comm, b->comm);
}

static void sharing_threads__settle(sharing_threads_t *threads)
{
	size_t kept = 0;

	vec__sort(threads, compare_threads);
	vec__each(thread, threads)
		if (!kept || thread->tid != threads->at[kept - 1].tid)
			threads->at[kept++] = *thread;
	threads->count = kept;
}

static int compare_use_places(const void *left, const void *right)
{
	const struct sharing_use *a = left, *b = right;

	return compare_u64(b->writes, a->writes)
		       ?: strcmp(a->function, b->function)
		       ?: strcmp(a->source.file ?: "", b->source.file ?: "")
		       ?: compare_u64(a->source.line, b->source.line);
}

static int compare_use_samples(const void *left, const void *right)
{
	const struct sharing_use *a = left, *b = right;

	return compare_u64(b->nr_samples, a->nr_samples) ?: compare_use_places(a, b);
}

/* Until now there is a use for each thread and instruction. */
static void member__merge_uses(struct sharing_member *member)
{
	struct sharing_use *kept = member->uses.at;

	vec__sort(&member->uses, compare_use_places);
	for (struct sharing_use *use = kept + 1; use <= &vec__last(&member->uses); use++) {
		if (compare_use_places(kept, use)) {
			*++kept = *use;
			continue;
		}
		kept->nr_samples += use->nr_samples;
		vec__push(&kept->threads, *use->threads.at);
		vec__free(&use->threads);
	}
	member->uses.count = kept + 1 - member->uses.at;
	vec__sort(&member->uses, compare_use_samples);
}

static void member__settle(struct sharing_member *member)
{
	member__merge_uses(member);
	vec__each(use, &member->uses) {
		sharing_threads__settle(&use->threads);
		for (size_t i = 0; i < use->threads.count; i++) {
			vec__push(&member->users, use->threads.at[i]);
			if (use->writes)
				vec__push(&member->writers, use->threads.at[i]);
		}
	}
	sharing_threads__settle(&member->users);
	sharing_threads__settle(&member->writers);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare_u64(a->key[0], b->key[0]) ?: compare_u64((u64)a->first, (u64)b->first);
}

/* By offset, and then by their first access. The table is good for walking only. */
static struct table describer__sites(const struct describer *describer,
				     const struct access *accesses)
{
	struct table sites = TABLE_OF(struct site, 3);

	for (size_t i = 0; i < describer->judgement->count; i++) {
		const struct access *access = &accesses[describer->judgement->first + i];
		const u64 key[] = { access__offset(access, describer->line_size) << 1 |
					    access->writes,
				    (u64)access->context->task->thread, access->ip };
		struct site *site = table__get_inline(&sites, key, ARRAY_SIZE(key));

		if (!site->nr_samples++)
			site->first = access;
		site->size = max_u64(site->size, access->size);
	}
	if (sites.count)
		qsort(sites.entries, sites.count, sizeof(struct site), compare_sites);
	return sites;
}

/* The busiest of the sites that tell the data's type, or of all if none does. */
static const struct site *best_witness(const struct namer *namer, const struct site *sites,
				       size_t count)
{
	const struct site *busiest = sites, *typed = NULL;

	for (const struct site *site = sites; site < sites + count; site++) {
		if (site->nr_samples > busiest->nr_samples)
			busiest = site;
		if ((!typed || site->nr_samples > typed->nr_samples) &&
		    namer__knows_type(namer, site->first))
			typed = site;
	}
	return typed ?: busiest;
}

/* Accesses at several offsets may be to one member, such as a mutex. */
static struct sharing_member *describer__member(const struct describer *describer,
						const struct access *witness)
{
	struct contended_line *line = describer->line;
	struct sharing_member new = { .offset = access__offset(witness, describer->line_size) };
	struct sharing_member *last = line->members.count ? &vec__last(&line->members) : NULL;

	new.role = describer->judgement->role[new.offset];
	namer__name_member(describer->namer, &describer->records, line, &new, witness);
	if (last && last->object == new.object &&new.offset < last->offset + last->size &&
	    !strcmp(last->name, new.name)) {
		last->role = max_u64(last->role, new.role);
		return last;
	}
	vec__push(&line->members, new);
	return &vec__last(&line->members);
}

static void describer__add_sites(const struct describer *describer, const struct site *sites,
				 size_t count)
{
	struct contended_line *line = describer->line;
	struct sharing_member *member =
		describer__member(describer, best_witness(describer->namer, sites, count)->first);

	for (const struct site *site = sites; site < sites + count; site++) {
		const struct thread *thread = site->first->context->task->thread;
		struct sharing_thread user = { thread->pid, thread->tid, thread->last_comm };
		struct sharing_use use = use_of(site->first, line);

		use.nr_samples = site->nr_samples;
		vec__push(&use.threads, user);
		vec__push(&member->uses, use);
		vec__push(&line->threads, user);
		member->nr_samples += site->nr_samples;
		member->size = max_u64(member->size, site->size);
	}
}

void contended_line__describe(struct contended_line *line, const struct access *accesses,
			      const struct judgement *judgement, u32 line_size,
			      const struct namer *namer)
{
	struct describer describer = { line, judgement, line_size, namer, { 0 } };
	struct table table = describer__sites(&describer, accesses);
	const struct site *sites = table__at(&table, 0);

	/* What came before the contention, such as initialisation, tells of types too. */
	for (size_t i = 0; i < min_u64(judgement->first, MOST_EARLY_WITNESSES); i++)
		namer__note_record(namer, &describer.records, &accesses[i], line_size);
	for (size_t i = 0; i < table.count; i++)
		namer__note_record(namer, &describer.records, sites[i].first, line_size);
	for (size_t first = 0, end; first < table.count; first = end) {
		for (end = first + 1;
		     end < table.count && sites[end].key[0] >> 1 == sites[first].key[0] >> 1;)
			end++;
		describer__add_sites(&describer, &sites[first], end - first);
	}
	vec__each(member, &line->members)
		member__settle(member);
	sharing_threads__settle(&line->threads);
	vec__free(&describer.records);
	table__free(&table);
}

void contended_line__free(struct contended_line *line)
{
	vec__each(member, &line->members) {
		vec__each(use, &member->uses)
			vec__free(&use->threads);
		vec__free(&member->uses);
		vec__free(&member->users);
		vec__free(&member->writers);
	}
	vec__free(&line->members);
	vec__free(&line->objects);
	vec__free(&line->threads);
	arena__free(&line->strings);
}
