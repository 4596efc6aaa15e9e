// SPDX-License-Identifier: GPL-2.0
/* An ibs_op whose samples, with any weight and data source, pass through the core's BPF filter. */
#include "fake-pmu.h"

/* The core does not export perf_event_overflow(), so the test gives its address. */
static unsigned long overflow;
module_param(overflow, ulong, 0);

static DEFINE_PER_CPU(struct perf_event *, running);

static bool ibs__sample(const struct access *access)
{
	struct perf_event *event = this_cpu_read(running);
	struct pt_regs registers = *task_pt_regs(current);
	struct perf_sample_data data;

	if (!event)
		return false;
	registers.ip = access->ip;
	perf_sample_data_init(&data, access->address, event->hw.last_period);
	data.weight.full = access->weight;
	data.data_src.val = access->data_src;
	data.sample_flags |= PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC;
	((typeof(&perf_event_overflow))overflow)(event, &data, &registers);
	/* The test sets the pace, so the core is not to throttle it. */
	event->hw.interrupts = 0;
	return true;
}

static int ibs__event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static void ibs__start(struct perf_event *event, int flags)
{
	this_cpu_write(running, event);
}

static void ibs__stop(struct perf_event *event, int flags)
{
	this_cpu_write(running, NULL);
}

static int ibs__add(struct perf_event *event, int flags)
{
	if (this_cpu_read(running))
		return -EBUSY;
	if (flags & PERF_EF_START)
		ibs__start(event, flags);
	return 0;
}

static const struct attribute_group *ibs_files[] = {
	SYSFS_FOLDER("format", SYSFS_TEXT(cnt_ctl, "config:19"), SYSFS_TEXT(swfilt, "config2:0")),
	NULL,
};

static struct fake_pmu ibs = {
	.device.name = "ibs_op",
	.sample = ibs__sample,
	.pmu = {
		.attr_groups = ibs_files,
		.task_ctx_nr = perf_hw_context,
		.event_init = ibs__event_init,
		.add = ibs__add,
		.del = ibs__stop,
		.start = ibs__start,
		.stop = ibs__stop,
	},
};

module_driver(ibs, fake_pmu__register, fake_pmu__unregister);
MODULE_DESCRIPTION("A fake AMD IBS PMU, for memperf's tests");
MODULE_LICENSE("GPL");
