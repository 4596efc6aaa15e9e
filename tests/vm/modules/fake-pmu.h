/* SPDX-License-Identifier: GPL-2.0 */
/* What the fake PMUs have in common: constant sysfs files, and the device that feeds them. */
#pragma once

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "access.h"

#define SYSFS_TEXT(name, text)                                                             \
	(&(struct dev_ext_attribute){ __ATTR(name, 0444, device_show_string, NULL), text } \
		  .attr.attr)
#define SYSFS_FOLDER(folder, ...)                         \
	(&(const struct attribute_group){ .name = folder, \
					  .attrs = (struct attribute *[]){ __VA_ARGS__, NULL } })

struct fake_pmu {
	struct pmu pmu;
	struct miscdevice device; /* its name is the PMU's too */
	/* Runs with interrupts off, as a PMU's interrupt would. False if nothing was recorded. */
	bool (*sample)(const struct access *access);
};

static long fake_pmu__ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	struct fake_pmu *fake = container_of(file->private_data, struct fake_pmu, device);
	struct access access;
	bool recorded;

	if (request != SAMPLE_ACCESS)
		return -ENOTTY;
	if (copy_from_user(&access, (void __user *)argument, sizeof(access)))
		return -EFAULT;
	local_irq_disable();
	recorded = fake->sample(&access);
	local_irq_enable();
	return recorded ? 0 : -EAGAIN;
}

static const struct file_operations fake_pmu_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = fake_pmu__ioctl,
};

static void fake_pmu__read(struct perf_event *event)
{
}

static int fake_pmu__register(struct fake_pmu *fake)
{
	int status;

	fake->pmu.module = THIS_MODULE;
	fake->pmu.read = fake_pmu__read;
	fake->device.minor = MISC_DYNAMIC_MINOR;
	fake->device.fops = &fake_pmu_operations;
	fake->device.mode = 0666;
	status = perf_pmu_register(&fake->pmu, fake->device.name, -1);
	if (status)
		return status;
	status = misc_register(&fake->device);
	if (status)
		perf_pmu_unregister(&fake->pmu);
	return status;
}

static void fake_pmu__unregister(struct fake_pmu *fake)
{
	misc_deregister(&fake->device);
	perf_pmu_unregister(&fake->pmu);
}
