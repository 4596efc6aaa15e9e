// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-command.h"

#include "util/analysis/merge.h"
#include "util/ui/chain-notice.h"
#include "util/ui/header.h"
#include "util/ui/pprof.h"
#include "util/ui/report-export.h"
#include "util/ui/report-text.h"

struct report_command report_command__new(void)
{
	return (struct report_command){ .report = default_report_options };
}

void report_command__free(struct report_command *command)
{
	session_options__free(&command->session);
	vec__free(&command->style.widths);
}

static bool shows_header(const struct report_command *command)
{
	return command->header || command->header_only || command->full_header;
}

static int write_opening(const struct report_command *command, struct session *session, int fd,
			 struct error *err)
{
	struct text text = { 0 };
	int status;

	if (shows_header(command))
		header__print(&text, session__reader(session), command->full_header);
	else if (!command->style.quiet && !command->format)
		text__string(&text, "# To display the perf.data header info, please use "
				    "--header/--header-only options.\n#\n");
	status = text__flush(&text, fd, err);
	text__free(&text);
	return status;
}

/* `report` is NULL for a header alone, and for a dump. */
static int show(struct report_command *command, struct session *session,
		const struct report *report, report_dump_fn *dump, struct error *err)
{
	struct pager pager;
	int status;

	if (pager__start(&pager, command->color, err))
		return -1;
	command->style.color = pager.color;
	status = write_opening(command, session, pager.fd, err);
	if (!status && command->format)
		status = report_export__write(report, command->format, pager.fd, err);
	else if (!status && report && report->sections.count)
		status = report_text__write(report, &command->style, command->session.filter.time,
					    pager.fd, err);
	else if (!status && !report && !command->header_only)
		status = dump(command, session, pager.fd, err);
	pager__finish(&pager);
	return status;
}

static int show_rows(struct report_command *command, struct session *session, struct error *err)
{
	struct report report;
	int status = report__collect(&report, &command->report, &command->session, session, err)
			     ?: show(command, session, &report, NULL, err);

	if (!status && !report.sections.count)
		notice("%s: no samples to report", report.recording->path);
	if (!status && (report.plan.stacks.keeps_stacks || report.plan.stacks.adds_callers))
		chain_notice__give(report.recording);
	report__free(&report);
	return status;
}

static int show_one(struct report_command *command, report_dump_fn *dump, struct error *err)
{
	struct session *session = session__open(&command->session, err);
	int status;

	if (!session)
		return -1;
	if (command->header_only || command->dump)
		status = show(command, session, NULL, dump, err);
	else
		status = show_rows(command, session, err);
	if (!status && !command->header_only)
		status = session__conclude(session);
	session__close(session);
	return status;
}

static int show_merged(struct report_command *command, struct error *err)
{
	struct merge *merge = merge__new(&command->report, &command->session);
	const struct report *report = merge__report(merge);
	int status = merge__collect(merge, err);

	if (status >= 0 && show(command, report->session, report, NULL, err))
		status = -1;
	if (status >= 0 && !report->sections.count)
		notice("no samples to report");
	merge__free(merge);
	return status;
}

static int check_options(const struct report_command *command, struct error *err)
{
	const struct report_options *report = &command->report;
	bool is_text = !command->format, is_table = command->format != EXPORT_PPROF;
	bool has_graph = report->graph.requested && report->graph.style != GRAPH_NONE;
	const struct {
		const char *name;
		bool given;
		bool allowed;
	} options[] = {
		{ "-D", command->dump, is_text },
		{ "--header", shows_header(command), is_text },
		{ "--hierarchy", report->hierarchy, is_text },
		{ "--group", report->group == CHOICE_YES, is_text },
		{ "--field-separator", command->style.separator, is_text },
		{ "--column-widths", command->style.widths.count, is_text },
		{ "--verbose", report->field.verbose, is_text },
		{ "--call-graph", has_graph, is_text || !is_table },
		{ "--fields", report->fields, is_table },
		{ "--percent-limit", report->percent_limit > 0, is_table },
		{ "--branch-stack", report->branch_mode == CHOICE_YES, is_table },
		{ "-p, -T or --data-page-size",
		  report->phys_addr || report->type_profile || report->data_page_size, is_table },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].given && !options[i].allowed)
			return error__usage(err, "%s does not go with this --format",
					    options[i].name);
	if (command->session.inputs.count > 1 && (command->dump || shows_header(command)))
		return error__usage(err, "-D and --header are for one recording, and -i names %zu",
				    command->session.inputs.count);
	return 0;
}

static int export_profile(const struct report_command *command, struct error *err)
{
	const struct report_options *report = &command->report;
	const struct pprof_options options = {
		.labels = report->sort,
		.field = report->field,
		.mem_mode = report->mem_mode,
		.max_stack = report->graph.style == GRAPH_NONE ? 0 : report->max_stack,
	};

	return pprof__export(&options, &command->session, err);
}

/* Shares do not add up across exports, so these have the sums too. */
static void prepare_export(struct report_options *report)
{
	report->for_export = report->show_samples = report->show_period = true;
	report->group = CHOICE_NO;
	report->graph.style = GRAPH_NONE;
}

int report_command__run(struct report_command *command, report_dump_fn *dump, struct error *err)
{
	if (check_options(command, err))
		return -1;
	if (command->format == EXPORT_PPROF)
		return export_profile(command, err);
	if (command->format)
		prepare_export(&command->report);
	command->report.field.narrow_dsos = command->style.separator || command->style.widths.count;
	return command->session.inputs.count > 1 ? show_merged(command, err)
						 : show_one(command, dump, err);
}
