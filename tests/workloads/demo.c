// SPDX-License-Identifier: GPL-2.0
/*
 * A bank that is slow for a reason that its code does not show: each payment goes to an account
 * somewhere in a table far larger than the caches, so nearly all the time is spent waiting for it.
 *
 *     cc -O2 -g demo.c -o demo && memperf mem summary -- ./demo
 */
#include <stdint.h>
#include <stdio.h>

#define NR_ACCOUNTS (1 << 21)
#define NR_PAYMENTS 5000000

struct account {
	uint64_t balance;
	char owner[56];
};

static struct account accounts[NR_ACCOUNTS];

static uint64_t scramble(uint64_t number)
{
	number *= 0x9e3779b97f4a7c15;
	return number ^ number >> 32;
}

__attribute__((noinline)) static void open_accounts(void)
{
	for (int i = 0; i < NR_ACCOUNTS; i++)
		accounts[i].balance = 1000 + i;
}

/* Each payee depends on the last balance, so the processor cannot fetch ahead. */
__attribute__((noinline)) static uint64_t settle_payments(void)
{
	uint64_t total = 0;

	for (int payment = 0; payment < NR_PAYMENTS; payment++) {
		uint64_t payee = scramble(total + payment) % NR_ACCOUNTS;

		total += accounts[payee].balance;
	}
	return total;
}

int main(void)
{
	open_accounts();
	printf("settled %d payments, checksum %lx\n", NR_PAYMENTS, settle_payments());
	return 0;
}
