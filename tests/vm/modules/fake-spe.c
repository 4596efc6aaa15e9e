// SPDX-License-Identifier: GPL-2.0
/*
 * An arm_spe_0 for an x86 guest, which treats the perf core as the SPE driver does. While an event
 * runs it holds a window of the AUX area. A window ends at a page boundary: at the end of the area,
 * at the wake-up mark, or before unread data. With no room for one, the rest is padded and the
 * buffer ends as truncated, upon which the core disables the event.
 */
#include <linux/vmalloc.h>

#include "fake-pmu.h"

#define TS_ENABLE BIT_ULL(0)
#define PA_ENABLE BIT_ULL(1)
#define PCT_ENABLE BIT_ULL(2)
#define LOAD_FILTER BIT_ULL(33)
#define STORE_FILTER BIT_ULL(34)

#define MAX_RECORD_SIZE 64
#define NON_SECURE BIT_ULL(63)
#define RETIRED_L1D_ACCESS 0x06

enum packet_header {
	PACKET_END = 0x01,
	PACKET_LOAD_STORE = 0x49,
	PACKET_EVENTS = 0x52,
	PACKET_CONTEXT = 0x64,
	PACKET_TIMESTAMP = 0x71,
	PACKET_TOTAL_LATENCY = 0x98,
	PACKET_PC = 0xb0,
	PACKET_VIRTUAL_ADDRESS = 0xb2,
	PACKET_PHYSICAL_ADDRESS = 0xb3,
};

struct area {
	u8 *bytes;
	size_t size;
};

struct window {
	struct perf_output_handle handle; /* its event is NULL while the window is closed */
	u8 *start;
	size_t size;
	size_t used;
};

static DEFINE_PER_CPU(struct window, windows);

static void *setup_area(struct perf_event *event, void **addresses, int count, bool overwrite)
{
	struct page **pages __free(kfree) = kcalloc(count, sizeof(*pages), GFP_KERNEL);
	struct area *area __free(kfree) = kzalloc(sizeof(*area), GFP_KERNEL);

	if (count < 2 || overwrite || !pages || !area)
		return NULL;
	for (int i = 0; i < count; i++)
		pages[i] = virt_to_page(addresses[i]);
	area->size = count * PAGE_SIZE;
	area->bytes = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	return area->bytes ? no_free_ptr(area) : NULL;
}

static void free_area(void *area)
{
	vunmap(((struct area *)area)->bytes);
	kfree(area);
}

static void window__pad(struct window *window, size_t size)
{
	memset(window->start, 0, size);
	perf_aux_output_skip(&window->handle, size);
}

static void window__close(struct window *window, u64 flags)
{
	perf_aux_output_flag(&window->handle, flags);
	perf_aux_output_end(&window->handle, window->used);
}

static bool window__open(struct window *window, struct perf_event *event)
{
	struct perf_output_handle *handle = &window->handle;
	const struct area *area = perf_aux_output_begin(handle, event);

	window->used = 0;
	while (area) {
		u64 head = handle->head, offset = head % area->size;
		u64 end =
			min(head - offset + area->size, round_down(head + handle->size, PAGE_SIZE));

		if (handle->wakeup > head)
			end = min(end, round_up((u64)handle->wakeup, PAGE_SIZE));
		window->start = area->bytes + offset;
		if (end <= head) {
			window__pad(window, handle->size);
			window__close(window, PERF_AUX_FLAG_TRUNCATED);
			break;
		}
		window->size = end - head;
		if (window->size >= MAX_RECORD_SIZE)
			return true;
		window__pad(window, window->size);
	}
	return false;
}

static u8 *put_packet(u8 *at, enum packet_header header, u64 payload)
{
	size_t size = 1 << (header >> 4 & 3);

	*at++ = header;
	memcpy(at, &payload, size);
	return at + size;
}

static size_t encode(u8 *record, const struct perf_event *event, const struct access *access)
{
	u8 *at = put_packet(record, PACKET_PC, access->ip | NON_SECURE);

	if (event->hw.flags)
		at = put_packet(at, PACKET_CONTEXT, current->pid);
	at = put_packet(at, PACKET_LOAD_STORE, !!(access->data_src & PERF_MEM_OP_STORE));
	at = put_packet(at, PACKET_EVENTS, RETIRED_L1D_ACCESS);
	at = put_packet(at, PACKET_TOTAL_LATENCY, access->weight);
	at = put_packet(at, PACKET_VIRTUAL_ADDRESS, access->address);
	if (event->attr.config & PA_ENABLE)
		at = put_packet(at, PACKET_PHYSICAL_ADDRESS, access->address | NON_SECURE);
	if (event->attr.config & TS_ENABLE)
		at = put_packet(at, PACKET_TIMESTAMP, rdtsc());
	else
		*at++ = PACKET_END;
	return at - record;
}

static bool is_filtered_out(const struct perf_event_attr *attr, const struct access *access)
{
	u64 wanted = attr->config & (LOAD_FILTER | STORE_FILTER);
	u64 kind = access->data_src & PERF_MEM_OP_STORE ? STORE_FILTER : LOAD_FILTER;

	return (wanted && !(wanted & kind)) || (u16)access->weight < attr->config2;
}

static bool spe__sample(const struct access *access)
{
	struct window *window = this_cpu_ptr(&windows);
	struct perf_event *event = window->handle.event;
	size_t size;

	if (!event)
		return false;
	if (is_filtered_out(&event->attr, access))
		return true;
	size = encode(window->start + window->used, event, access);
	if (access->fate == ACCESS_IS_CUT) {
		window->used += size / 2;
		window__close(window, PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL);
		return true;
	}
	window->used += size;
	if (access->fate == ACCESS_COLLIDES)
		perf_aux_output_flag(&window->handle, PERF_AUX_FLAG_COLLISION);
	if (window->size - window->used < MAX_RECORD_SIZE) {
		window__close(window, 0);
		window__open(window, event);
	}
	return true;
}

static int spe__event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->attr.exclude_idle)
		return -EOPNOTSUPP;
	if (event->attr.freq)
		return -EINVAL;
	/* Whether records get context packets. As in the driver, a child's is judged at the fork.
	 */
	event->hw.flags = !perf_allow_kernel();
	return event->attr.config & (PA_ENABLE | PCT_ENABLE) ? perf_allow_kernel() : 0;
}

static void spe__start(struct perf_event *event, int flags)
{
	event->hw.state = window__open(this_cpu_ptr(&windows), event) ? 0 : PERF_HES_STOPPED;
}

static void spe__stop(struct perf_event *event, int flags)
{
	struct window *window = this_cpu_ptr(&windows);

	if (window->handle.event == event)
		window__close(window, 0);
	event->hw.state = PERF_HES_STOPPED;
}

static int spe__add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (!(flags & PERF_EF_START))
		return 0;
	spe__start(event, flags);
	return event->hw.state ? -EINVAL : 0;
}

static const struct attribute_group *spe_files[] = {
	SYSFS_FOLDER(NULL, SYSFS_TEXT(cpumask, "0-1")),
	SYSFS_FOLDER("caps", SYSFS_TEXT(min_interval, "1024")),
	SYSFS_FOLDER("format", SYSFS_TEXT(ts_enable, "config:0"), SYSFS_TEXT(pa_enable, "config:1"),
		     SYSFS_TEXT(pct_enable, "config:2"), SYSFS_TEXT(jitter, "config:16"),
		     SYSFS_TEXT(load_filter, "config:33"), SYSFS_TEXT(store_filter, "config:34"),
		     SYSFS_TEXT(min_latency, "config2:0-11")),
	NULL,
};

static struct fake_pmu spe = {
	.device.name = "arm_spe_0",
	.sample = spe__sample,
	.pmu = {
		.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
		.attr_groups = spe_files,
		.task_ctx_nr = perf_sw_context,
		.event_init = spe__event_init,
		.add = spe__add,
		.del = spe__stop,
		.start = spe__start,
		.stop = spe__stop,
		.setup_aux = setup_area,
		.free_aux = free_area,
	},
};

module_driver(spe, fake_pmu__register, fake_pmu__unregister);
MODULE_DESCRIPTION("A fake Arm SPE PMU, for memperf's tests");
MODULE_LICENSE("GPL");
