// SPDX-License-Identifier: GPL-2.0
/* Every list has a limit, and on a page so has every string: that keeps the page under 5 MB. */
#include "util/ui/diagnosis.h"
#include "util/ui/summary-words.h"
#include "util/ui/summary.h"

#define SCHEMA_VERSION 1
#define MOST_INPUTS 50
#define MOST_FINDINGS 40
#define MOST_ENTRIES 200
#define MOST_NODE_PAIRS 1024
#define MOST_LINES 12
#define MOST_MEMBERS 32
#define MOST_USES 2
#define MOST_THREADS 16
#define MOST_HEAT_MAPS 12
#define LONGEST_NAME 160
#define LONGEST_FILE 80
#define LONGEST_SENTENCE 600
#define HEAT_STEPS 1e6

struct document {
	const struct summary *summary;
	bool for_page;
};

static json_t *bounded(const struct document *document, const char *string, size_t most)
{
	struct text text = { 0 };
	json_t *value;

	if (!string || !document->for_page)
		return json__text(string);
	text__shortened(&text, string, most);
	value = json__text(text__cstring(&text));
	text__free(&text);
	return value;
}

static json_t *name_of(const struct document *document, const char *name)
{
	return bounded(document, name, LONGEST_NAME);
}

/* Empties the text, for the next sentence. */
static json_t *sentence_of(const struct document *document, struct text *text)
{
	json_t *value = bounded(document, text__cstring(text), LONGEST_SENTENCE);

	text__free(text);
	return value;
}

static json_t *known_number(u64 number)
{
	return number ? json__unsigned(number) : json_null();
}

/* Adds "cost", "percent" and "samples". Samples without a latency have no cost, not one of 0. */
static json_t *with_amount(const struct document *document, struct amount amount, json_t *object)
{
	json_object_set_new(object, "cost", known_number(amount.cost));
	json_object_set_new(
		object, "percent",
		json__percent(amount.cost, amount.cost ? document->summary->total.cost : 0));
	json_object_set_new(object, "samples", json__unsigned(amount.samples));
	return object;
}

static json_t *site_json(const struct document *document, const struct code_site *site)
{
	return json_pack("{so so so so so}", "function", name_of(document, site->function), "file",
			 name_of(document, site->file), "line", known_number(site->line), "binary",
			 name_of(document, site->binary), "address",
			 site->address ? json__address(site->address) : json_null());
}

static json_t *finding_json(const struct document *document, const struct finding *finding)
{
	struct finding_words words = finding__words(document->summary, finding);
	json_t *object = json_pack(
		"{ss so so so so so so}", "kind", words.kind, "title",
		sentence_of(document, &words.title), "evidence",
		sentence_of(document, &words.evidence), "where",
		sentence_of(document, &words.where), "advice", sentence_of(document, &words.advice),
		"object", name_of(document, finding->object ? finding->object->entry.name : NULL),
		"site", site_json(document, &words.site));

	return with_amount(document, finding->amount, object);
}

/* Bins are 1 wide up to 8, and from there a quarter of a power of two. */
static json_t *histogram_json(const struct latencies *latencies)
{
	json_t *bins = json_array();

	for (u32 i = 0; i < latencies->steps.count;) {
		const struct latency_step *steps = table__at(&latencies->steps, 0);
		u64 width = BIT(63 - __builtin_clzl(steps[i].latency | 4)) / 4;
		u64 from = steps[i].latency & -width, weight = 0;

		for (; i < latencies->steps.count && steps[i].latency < from + width; i++)
			weight += steps[i].weight;
		json_array_append_new(bins, json_pack("[ooo]", json__unsigned(from),
						      json__unsigned(from + width),
						      json__percent(weight, latencies->weight)));
	}
	return bins;
}

static json_t *level_json(const struct document *document, const void *entry)
{
	const struct summary_level *level = entry;
	struct text name = { 0 };

	level__print(level->key, &name);
	return with_amount(
		document, level->amount,
		json_pack("{so so so so}", "level", sentence_of(document, &name), "median",
			  known_number(latencies__percentile(&level->latencies, 50)), "p99",
			  known_number(latencies__percentile(&level->latencies, 99)), "histogram",
			  histogram_json(&level->latencies)));
}

static json_t *named_json(const struct document *document, const void *item)
{
	const struct summary_entry *entry = item;

	return with_amount(document, entry->amount,
			   json_pack("{so}", "name", name_of(document, entry->name)));
}

static json_t *function_json(const struct document *document, const void *item)
{
	const struct summary_entry *entry = item;
	json_t *json = named_json(document, entry);

	json_object_set_new(json, "binary", name_of(document, entry->binary));
	json_object_set_new(json, "build_id", json__text(entry->build_id));
	return json;
}

static json_t *object_json(const struct document *document, const void *item)
{
	const struct summary_object *object = item;
	json_t *json = named_json(document, &object->entry);

	json_object_set_new(json, "kind", json_string(object_kind__text(object->kind)));
	json_object_set_new(json, "binary", name_of(document, object->entry.binary));
	json_object_set_new(json, "size", known_number(object->size));
	return json;
}

static json_t *traffic_json(const struct document *document, const void *item)
{
	const struct node_traffic *traffic = item;

	return with_amount(document, traffic->amount,
			   json_pack("{so so}", "cpu_node", json__unsigned(traffic->cpu_node),
				     "memory_node", json__unsigned(traffic->memory_node)));
}

static json_t *table_json(const struct document *document, const struct table *table, size_t most,
			  json_t *(*convert)(const struct document *document, const void *entry))
{
	json_t *list = json_array();

	for (size_t i = 0; i < min_u64(table->count, most); i++)
		json_array_append_new(list, convert(document, table__at(table, i)));
	return list;
}

static json_t *tids_json(const sharing_threads_t *threads)
{
	json_t *list = json_array();

	for (size_t i = 0; i < min_u64(threads->count, MOST_THREADS); i++)
		json_array_append_new(list, json_integer(threads->at[i].tid));
	return list;
}

static json_t *use_json(const struct document *document, const struct sharing_use *use)
{
	const char *file = use->source.file ? basename(use->source.file) : NULL;

	return json_pack("{sb so so so}", "writes", use->writes, "function",
			 name_of(document, use->function), "file",
			 bounded(document, file, LONGEST_FILE), "line",
			 known_number(use->source.line));
}

static json_t *member_json(const struct document *document, const struct sharing_member *member)
{
	const struct sharing_use *telling = sharing_member__telling_use(member);
	json_t *uses = json_pack("[o]", use_json(document, telling));

	vec__each(use, &member->uses)
		if (use != telling && json_array_size(uses) < MOST_USES)
			json_array_append_new(uses, use_json(document, use));
	return json_pack("{so so so so so so so}", "name", name_of(document, member->name),
			 "offset", json__unsigned(member->offset), "size",
			 known_number(member->size), "samples", json__unsigned(member->nr_samples),
			 "users", tids_json(&member->users), "writers", tids_json(&member->writers),
			 "uses", uses);
}

static json_t *contention_json(const struct document *document, const struct contention *contention)
{
	const struct contended_line *line = contention->line;
	json_t *members = json_array(), *threads = json_array();
	struct text object = { 0 };

	for (size_t i = 0; i < min_u64(line->members.count, MOST_MEMBERS); i++)
		json_array_append_new(members, member_json(document, &line->members.at[i]));
	for (size_t i = 0; i < min_u64(line->threads.count, MOST_THREADS); i++)
		json_array_append_new(threads,
				      json_pack("{si si so}", "pid", line->threads.at[i].pid, "tid",
						line->threads.at[i].tid, "comm",
						name_of(document, line->threads.at[i].comm)));
	diagnosis__print_object(&object, contention->sharing, line->objects.at);
	return with_amount(
		document, contention->amount,
		json_pack("{so ss so so so so so so so}", "address", json__address(line->address),
			  "verdict", verdict__name(line->verdict), "size",
			  json__unsigned(contention->sharing->line_size), "alike",
			  json__unsigned(contention->nr_lines), "object",
			  sentence_of(document, &object), "thread_count",
			  json__unsigned(line->threads.count), "threads", threads, "member_count",
			  json__unsigned(line->members.count), "members", members));
}

/* Cells are millionths of the map's cost, and at least 1 where there is any. */
static json_t *heat_json(const struct document *document, const struct summary_object *object)
{
	const struct heat_map *map = object->heat;
	json_t *rows = json_array();
	double total = 0;

	for (size_t row = 0; row < map->nr_rows; row++)
		for (size_t column = 0; column < map->nr_columns; column++)
			total += map->cells[row][column];
	for (size_t row = 0; row < map->nr_rows; row++) {
		json_t *cells = json_array();

		for (size_t column = 0; column < map->nr_columns; column++) {
			u64 cost = map->cells[row][column];

			json_array_append_new(
				cells,
				json_integer(cost ? max_u64(1, HEAT_STEPS * cost / total) : 0));
		}
		json_array_append_new(rows, cells);
	}
	return json_pack("{so so so so so so}", "object", object_json(document, object), "input",
			 name_of(document, map->input), "first_offset",
			 json__address(map->first_offset), "row_size", json__address(map->row_size),
			 "duration", known_number(map->duration), "rows", rows);
}

static json_t *heat_maps_json(const struct document *document)
{
	const struct table *objects = &document->summary->objects;
	json_t *list = json_array();

	for (u32 i = 0; i < objects->count && json_array_size(list) < MOST_HEAT_MAPS; i++) {
		const struct summary_object *object = table__at(objects, i);

		if (object->heat)
			json_array_append_new(list, heat_json(document, object));
	}
	return list;
}

static json_t *sampling_json(const struct document *document)
{
	const struct summary *summary = document->summary;
	const struct sampling *sampling = &summary->sampling;
	json_t *events = json_array(), *unnamed = json_object(), *notes = json_array();
	const char *sampler = sampling->has_spe ? "spe" : "events";
	strings_t lines = { 0 };

	for (size_t i = 0; i < min_u64(sampling->events.count, MOST_INPUTS); i++)
		json_array_append_new(events, name_of(document, sampling->events.at[i]));
	for (enum object_kind kind = OBJECT_ANONYMOUS; kind < NR_OBJECT_KINDS; kind++)
		if (sampling->by_kind[kind].samples)
			json_object_set_new(
				unnamed, object_kind__text(kind),
				with_amount(document, sampling->by_kind[kind], json_object()));
	summary__notes(summary, &lines);
	vec__each(line, &lines)
		json_array_append_new(notes, json__text(*line));
	strings__free(&lines);
	return json_pack("{ss so so so so so sb so so}", "sampler",
			 summary->unit == COST_TIME ? "timer" : sampler, "events", events,
			 "latency_threshold", known_number(sampling->threshold),
			 "samples_without_latency", json__unsigned(sampling->nr_unmeasured),
			 "lost_samples", json__unsigned(sampling->nr_lost), "lossy_trace_buffers",
			 json__unsigned(sampling->nr_trace_losses), "damaged", sampling->is_damaged,
			 "unnamed", unnamed, "notes", notes);
}

static void add_opening(const struct document *document, json_t *root)
{
	static const char *const units[] = {
		[COST_LATENCY] = "cycles", [COST_TIME] = "nanoseconds", [COST_PERIOD] = "events"
	};
	const struct summary *summary = document->summary;
	json_t *inputs = json_array();
	struct text heading = { 0 };

	vec__each(input, &summary->sampling.inputs)
		if (!document->for_page || json_array_size(inputs) < MOST_INPUTS)
			json_array_append_new(
				inputs, json_pack("{so so}", "path", name_of(document, input->path),
						  "host", name_of(document, input->host)));
	summary__print_heading(summary, &heading);
	json_object_update_new(root, json_pack("{so so ss so so so}", "heading",
					       sentence_of(document, &heading), "inputs", inputs,
					       "unit", units[summary->unit], "cost",
					       json__unsigned(summary->total.cost), "samples",
					       json__unsigned(summary->total.samples), "sampling",
					       sampling_json(document)));
}

static void add_findings(const struct document *document, json_t *root)
{
	const struct summary *summary = document->summary;
	json_t *findings = json_array(), *lines = json_array();
	struct text why = { 0 };

	vec__each(finding, &summary->findings)
		if (!document->for_page || json_array_size(findings) < MOST_FINDINGS)
			json_array_append_new(findings, finding_json(document, finding));
	vec__each(contention, &summary->contentions)
		if (!document->for_page || json_array_size(lines) < MOST_LINES)
			json_array_append_new(lines, contention_json(document, contention));
	json_object_set_new(root, "findings", findings);
	json_object_set_new(root, "contended_lines", lines);
	json_object_set_new(root, "contended_line_count",
			    json__unsigned(summary->nr_contended_lines));
	if (summary->findings.count)
		return;
	summary__print_no_findings(summary, &why);
	json_object_set_new(root, "why_no_findings", sentence_of(document, &why));
}

json_t *summary__json(const struct summary *summary, bool for_page)
{
	const struct document document = { summary, for_page };
	json_t *root = json__document("memperf-summary", SCHEMA_VERSION);

	add_opening(&document, root);
	add_findings(&document, root);
	json_object_set_new(root, "levels",
			    table_json(&document, &summary->levels,
				       summary__has_levels(summary) ? MOST_ENTRIES : 0,
				       level_json));
	json_object_set_new(root, "objects",
			    table_json(&document, &summary->objects,
				       summary__has_addresses(summary) ? MOST_ENTRIES : 0,
				       object_json));
	json_object_set_new(
		root, "functions",
		table_json(&document, &summary->functions, MOST_ENTRIES, function_json));
	json_object_set_new(root, "members",
			    table_json(&document, &summary->members, MOST_ENTRIES, named_json));
	json_object_set_new(root, "nodes",
			    table_json(&document, &summary->nodes, MOST_NODE_PAIRS, traffic_json));
	if (for_page)
		json_object_set_new(root, "heat_maps", heat_maps_json(&document));
	return root;
}
