// SPDX-License-Identifier: GPL-2.0
/* Each function ends in a store to the member that tests/cli/test_types.py expects. */
#include <stddef.h>

#define EXAMPLE static __attribute__((noinline, used))

struct tally {
	long misses, hits;
};

struct item {
	long key;
	long weight;
	long spare[5];
};

struct order {
	int id;
	long price;
	struct {
		int street, zip;
	} address;
	struct order *next;
	struct tally stats[4];
	union {
		long count;
		double ratio;
	} amount;
	union {
		long raw;
		void *cooked;
	};
	unsigned int open : 1, paid : 7, region : 8;
	struct item *items;
	long tail[];
};

typedef struct {
	long sent, received;
} link_t;

struct tally stats[8];
struct tally history[100000];
struct order *current;
long total;
char pool[4096];

void use(void *anything);

EXAMPLE void member(struct order *order)
{
	order->price = 1;
}

EXAMPLE void nested(struct order *order)
{
	order->address.zip = 1;
}

EXAMPLE void fixed_index(struct order *order)
{
	order->stats[3].hits = 1;
}

EXAMPLE void any_index(struct order *order, long i)
{
	order->stats[i].hits = 1;
}

EXAMPLE void in_union(struct order *order)
{
	order->amount.count = 1;
}

EXAMPLE void in_unnamed_union(struct order *order)
{
	order->raw = 1;
}

EXAMPLE void bit_field(struct order *order)
{
	order->region = 1;
}

EXAMPLE void shared_byte(struct order *order)
{
	order->paid = 1;
}

EXAMPLE void flexible(struct order *order, long i)
{
	order->tail[i] = 1;
}

EXAMPLE void named_by_typedef(link_t *link)
{
	link->received = 1;
}

EXAMPLE void through_pointers(struct order *order)
{
	order->next->next->items->weight = 1;
}

EXAMPLE void array_of_structs(struct order *order, long i)
{
	order->items[i].weight = 1;
}

EXAMPLE void through_global(void)
{
	current->price = 1;
}

EXAMPLE void in_loop(struct order *order, long count)
{
	volatile struct item *items = order->items;

	for (long i = -1; ++i < count;)
		items[i].weight = i;
}

EXAMPLE void after_call(struct order *order)
{
	struct item *items = order->items;

	use(NULL);
	items->weight = 1;
}

EXAMPLE struct order *newest(void)
{
	use(NULL);
	return current;
}

EXAMPLE void from_result(void)
{
	newest()->price = 1;
}

EXAMPLE void on_stack(void)
{
	link_t link;

	use(&link);
	*(volatile long *)&link.received = 1;
	use(&link);
}

EXAMPLE void untyped(void *anything)
{
	((long *)anything)[1] = 1;
}

EXAMPLE void past_the_end(struct tally *header)
{
	*(long *)(header + 1) = 1;
}

EXAMPLE void before_the_start(struct tally *inner)
{
	((long *)inner)[-1] = 1;
}

EXAMPLE void by_byte_offset(struct tally *tally, long offset)
{
	*(long *)((char *)tally + offset) = 1;
}

EXAMPLE void either_type(struct order *order, link_t **link, int which)
{
	void *either = which ? (void *)order->items : (void *)*link;

	use(NULL);
	use(order);
	use(link);
	*(long *)either = 1;
}
