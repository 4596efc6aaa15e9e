// SPDX-License-Identifier: GPL-2.0
#include "util/record/diagnose.h"

#include <errno.h>
#include <sys/resource.h>

int diagnose_absence(const struct host *host, struct error *err)
{
	error__set(err, "no PMU of this machine samples memory accesses");
	if (host->hooks->explain_absence)
		host->hooks->explain_absence(host, err);
	else
		error__advise(err, "memperf knows no memory events for %s.", host->arch_name);
	return -1;
}

bool is_under_seccomp(void)
{
	char *mode = proc_value("/proc/self/status", "Seccomp");
	bool filtered = mode && strcmp(mode, "0") != 0;

	free(mode);
	return filtered;
}

/* Above 2, Debian's kernel wants more than CAP_PERFMON. */
const char *capability_to_sample(const struct host *host)
{
	return host->paranoid > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON";
}

/* The highest perf_event_paranoid that allows the event, and the reason. */
static int paranoid_needed(const struct plan *plan, const struct perf_event_attr *attr,
			   const char **what)
{
	if (attr->type == PERF_TYPE_TRACEPOINT && plan->target == TARGET_CPUS) {
		*what = "Tracing whole CPUs";
		return -1;
	}
	if (plan->target == TARGET_CPUS) {
		*what = "Sampling whole CPUs (-a, -C, or no command)";
		return 0;
	}
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR) {
		*what = "Recording physical addresses";
		return 1;
	}
	*what = attr->exclude_kernel ? "Any sampling" : "Sampling the kernel";
	return attr->exclude_kernel ? 2 : 1;
}

static void advise_seccomp(struct error *err)
{
	error__advise(err, "A seccomp filter is in force, and those of containers block "
			   "perf_event_open. Start the container with --cap-add PERFMON, or with a "
			   "profile that allows that call.");
}

static void advise_permission(const struct plan *plan, const struct planned_event *event,
			      struct error *err)
{
	const struct host *host = plan->host;
	const char *what;
	int needed = paranoid_needed(plan, &event->spec.attr, &what);

	if (err->code == EPERM && is_under_seccomp()) {
		advise_seccomp(err);
	} else if (!host->has_perfmon && host->paranoid > needed) {
		error__advise(
			err, "%s needs kernel.perf_event_paranoid at %d or less, and it is %d%s.",
			what, needed, host->paranoid,
			host->paranoid > 2 ? ", which on Debian and Ubuntu forbids it all" : "");
		error__advise(err,
			      "Run 'sudo sysctl kernel.perf_event_paranoid=%d', or run memperf as "
			      "root or with the capability %s.",
			      needed, capability_to_sample(host));
	} else if (plan->target == TARGET_TASKS && !host->has_perfmon) {
		error__advise(
			err, "Attaching needs the right to trace the process: be its user, or have "
			     "the capability CAP_PERFMON.");
	} else if (host->paranoid > 2) {
		error__advise(err,
			      "kernel.perf_event_paranoid is %d, where some kernels want "
			      "CAP_SYS_ADMIN. Run 'sudo sysctl kernel.perf_event_paranoid=2'.",
			      host->paranoid);
	} else {
		error__advise(
			err,
			"kernel.perf_event_paranoid (%d) is not the obstacle. A security module "
			"such as SELinux may be, or the driver may want CAP_PERFMON.",
			host->paranoid);
	}
}

static u64 limit_of(int resource)
{
	struct rlimit limit = { 0 };

	getrlimit(resource, &limit);
	return limit.rlim_cur;
}

static void advise_unsupported(const struct plan *plan, const struct planned_event *event,
			       struct error *err)
{
	const struct perf_event_attr *attr = &event->spec.attr;

	if (!event->spec.pmu && attr->type != PERF_TYPE_SOFTWARE &&
	    attr->type != PERF_TYPE_TRACEPOINT)
		error__advise(err,
			      "The kernel lists no CPU PMU, as in a virtual machine that hides it. "
			      "Software events such as cpu-clock work without one.");
	else if (attr->precise_ip && !event->spec.precise_max)
		error__advise(err,
			      "The PMU may not be that precise: try the modifier P in place of p.");
	else
		error__advise(err,
			      "The driver refuses this event or one of its settings; a virtual "
			      "machine may list events that it cannot sample.");
	if (plan->options->purpose != RECORD_ANY_EVENT && !plan->uses_timer &&
	    plan->host->hooks->has_timer_sampler)
		error__advise(err, "'--sampler timer' needs no PMU.");
}

int diagnose_open(const struct plan *plan, const struct planned_event *event, int code,
		  struct error *err)
{
	const struct pmu_driver *driver = event_spec__driver(&event->spec);

	errno = code;
	error__system(err, "cannot open the event '%s'", event->spec.name);
	switch (code) {
	case EACCES:
	case EPERM:
		advise_permission(plan, event, err);
		break;
	case ENOSYS:
		if (is_under_seccomp())
			advise_seccomp(err);
		else
			error__advise(err, "This kernel or sandbox has no perf_event_open.");
		break;
	case EMFILE:
		error__advise(
			err,
			"Each event takes a descriptor for every thread on every CPU, and the "
			"limit is %lu. Raise 'ulimit -Hn', or use --per-thread, -C or -a.",
			limit_of(RLIMIT_NOFILE));
		break;
	case EBUSY:
		error__advise(err, "The PMU is busy: stop the other profiler that is using it.");
		break;
	case ENOENT:
	case ENODEV:
	case EINVAL:
	case EOPNOTSUPP:
		advise_unsupported(plan, event, err);
		break;
	default:
		break;
	}
	if (driver->explain)
		driver->explain(&event->spec, err);
	return -1;
}

int diagnose_mapping(int code, struct error *err)
{
	errno = code;
	error__system(err, "cannot map even the smallest ring buffers");
	if (code != EPERM)
		return -1;
	error__advise(err,
		      "They count as locked memory: kernel.perf_event_mlock_kb (%ld) for each CPU, "
		      "shared by all of this user's profilers, and then 'ulimit -l' (%lu).",
		      kernel_setting("perf_event_mlock_kb", 0), limit_of(RLIMIT_MEMLOCK) / KIB);
	return error__advise(err, "Raise either, stop the other profilers, or get CAP_IPC_LOCK.");
}
