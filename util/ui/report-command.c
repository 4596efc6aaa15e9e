// SPDX-License-Identifier: GPL-2.0
#include "util/ui/report-command.h"

#include "util/ui/header.h"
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

static int write_opening(const struct report_command *command, struct session *session, int fd,
			 struct error *err)
{
	struct text text = { 0 };
	int status;

	if (command->header || command->header_only || command->full_header)
		header__print(&text, session__reader(session), command->full_header);
	else if (!command->style.quiet)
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
	if (!status && report)
		status = report_text__write(report, &command->style, command->session.filter.time,
					    pager.fd, err);
	else if (!status && !command->header_only)
		status = dump(command, session, pager.fd, err);
	pager__finish(&pager);
	return status;
}

static int show_rows(struct report_command *command, struct session *session, struct error *err)
{
	struct report report;
	int status;

	command->report.field.narrow_dsos = command->style.separator || command->style.widths.count;
	status = report__collect(&report, &command->report, &command->session, session, err)
			 ?: show(command, session, &report, NULL, err);
	if (!status && !report.sections.count)
		notice("%s: no samples to report", report.recording->path);
	report__free(&report);
	return status;
}

int report_command__run(struct report_command *command, report_dump_fn *dump, struct error *err)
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
