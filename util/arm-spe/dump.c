// SPDX-License-Identifier: GPL-2.0
#include "util/arm-spe/dump.h"

#include "util/arm-spe/operation.h"
#include "util/arm-spe/packet.h"

#define BYTES_PER_LINE 16
#define NEOVERSE_N1 SPE_CPU_MODEL(0x41, 0xd0c)
#define N1_LATE_PREFETCH BIT(12)

static void describe_events(u64 events, const struct spe_cpu *cpu, struct text *out)
{
	const char *separator = " IMPDEF:";
	u64 unnamed = 0;

	text__string(out, "EV");
	for (; events; events &= events - 1) {
		const char *name = spe_event__name(__builtin_ctzl(events));

		if (name) {
			text__char(out, ' ');
			text__string(out, name);
		} else {
			unnamed |= events & -events;
		}
	}
	if (spe_cpu__model(cpu) == NEOVERSE_N1 && unnamed & N1_LATE_PREFETCH) {
		text__string(out, " LATE-PREFETCH");
		unnamed ^= N1_LATE_PREFETCH;
	}
	for (; unnamed; unnamed &= unnamed - 1, separator = ",") {
		text__string(out, separator);
		text__unsigned(out, __builtin_ctzl(unnamed), 0);
	}
}

static void describe_unknown(const char *type, u64 payload, unsigned int index, struct text *out)
{
	text__printf(out, "%s 0x%lx (%u)", type, payload, index);
}

static void describe_operation(const struct spe_packet *packet, struct text *out)
{
	static const char *const classes[NR_SPE_CLASSES] = {
		[SPE_CLASS_UNKNOWN] = "",
		[SPE_CLASS_GP] = " GP-REG",
		[SPE_CLASS_EXTENDED] = "",
		[SPE_CLASS_SIMD_FP] = " SIMD-FP",
		[SPE_CLASS_SVE_SME_REGISTER] = " SVE-SME-REG",
		[SPE_CLASS_UNSPECIFIED] = " UNSPEC-REG",
		[SPE_CLASS_NV_SYSREG] = " NV-SYSREG",
		[SPE_CLASS_MTE] = " MTE-TAG",
		[SPE_CLASS_MEMCPY] = " MEMCPY",
		[SPE_CLASS_MEMSET] = " MEMSET",
		[SPE_CLASS_GCS] = " GCS",
		[SPE_CLASS_OTHER] = "OTHER",
		[SPE_CLASS_SVE] = "SVE-OTHER",
		[SPE_CLASS_SME] = "SME-OTHER",
		[SPE_CLASS_BRANCH] = "B",
	};
	/* By the bits of enum spe_op_flag. */
	static const char *const flags[] = {
		"LD",  "ST",	" AT",	 " EXCL", " AR",  " ASE",   " FP",     " PRED",
		" SG", " COMM", " COND", " IND",  " GCS", " CR-BL", " CR-RET", " CR-NON-BL-RET",
	};
	struct spe_op op = spe_op__decode(packet->value);
	unsigned int direction = op.flags & (SPE_OP_LOAD | SPE_OP_STORE);

	if (op.class == SPE_CLASS_UNKNOWN && !direction) {
		describe_unknown("OP-TYPE", packet->value >> 8, packet->index, out);
		return;
	}
	if (direction)
		text__string(out, flags[__builtin_ctz(direction)]);
	text__string(out, classes[op.class]);
	if (op.vector_bits) {
		text__string(out, op.simd == SPE_SIMD_SME ? " ETS " : " EVLEN ");
		text__unsigned(out, op.vector_bits, 0);
	}
	for (unsigned int rest = op.flags ^ direction; rest; rest &= rest - 1)
		text__string(out, flags[__builtin_ctz(rest)]);
	if (op.class == SPE_CLASS_OTHER)
		text__string(out, op.flags & SPE_OP_CONDITIONAL ? "-SELECT" : " INSN-OTHER");
}

static void append_decimal(const char *label, u64 value, struct text *out)
{
	text__string(out, label);
	text__signed(out, value, 0);
}

static void append_hex(const char *label, u64 value, struct text *out)
{
	text__string(out, label);
	text__hex(out, value, 0);
}

static void describe_address(const struct spe_packet *packet, struct text *out)
{
	static const char *const labels[NR_SPE_FIELDS] = {
		[SPE_PC] = "PC 0x",
		[SPE_TARGET] = "TGT 0x",
		[SPE_PHYSICAL_ADDRESS] = "PA 0x",
		[SPE_PREVIOUS_TARGET] = "PBT 0x",
	};
	u64 payload = packet->value;

	if (packet->field == SPE_NO_FIELD) {
		describe_unknown("ADDR", payload, packet->index, out);
		return;
	}
	if (packet->field == SPE_VIRTUAL_ADDRESS) {
		append_hex("VA 0x", payload, out);
		return;
	}
	append_hex(labels[packet->field], spe_address__bits(payload), out);
	if (packet->field != SPE_PHYSICAL_ADDRESS)
		append_decimal(" el", spe_address__exception_level(payload), out);
	append_decimal(" ns=", spe_address__is_non_secure(payload), out);
	if (packet->field == SPE_PHYSICAL_ADDRESS) {
		/* Whether the access was tag-checked, and the physical address tag. */
		append_decimal(" ch=", payload >> 62 & 1, out);
		append_hex(" pat=", payload >> 56 & 0xf, out);
	}
}

static void describe_packet(const struct spe_packet *packet, const struct spe_cpu *cpu,
			    struct text *out)
{
	static const char *const latencies[NR_SPE_FIELDS] = {
		[SPE_NO_FIELD] = " ",
		[SPE_TOTAL_LATENCY] = " TOT",
		[SPE_ISSUE_LATENCY] = " ISSUE",
		[SPE_TRANSLATION_LATENCY] = " XLAT",
	};

	switch ((enum spe_packet_type)packet->type) {
	case SPE_PACKET_BAD:
		text__string(out, "Bad packet!");
		break;
	case SPE_PACKET_PADDING:
	case SPE_PACKET_ALIGNMENT:
		text__string(out, "PAD");
		break;
	case SPE_PACKET_END:
		text__string(out, "END");
		break;
	case SPE_PACKET_TIMESTAMP:
		append_decimal("TS ", packet->value, out);
		break;
	case SPE_PACKET_EVENTS:
		describe_events(packet->value, cpu, out);
		break;
	case SPE_PACKET_SOURCE:
		append_decimal("DATA-SOURCE ", packet->value, out);
		break;
	case SPE_PACKET_CONTEXT:
		append_hex("CONTEXT 0x", packet->value, out);
		append_decimal(" el", packet->index + 1, out);
		break;
	case SPE_PACKET_OPERATION:
		describe_operation(packet, out);
		break;
	case SPE_PACKET_ADDRESS:
		describe_address(packet, out);
		break;
	case SPE_PACKET_COUNTER:
		append_decimal("LAT ", packet->value, out);
		text__string(out, latencies[packet->field]);
		break;
	}
}

void spe_dump__heading(size_t size, struct text *out)
{
	text__printf(out, ".\n. ... ARM SPE data: size %#zx bytes\n", size);
}

size_t spe_dump__packet(const u8 *data, size_t size, size_t at, u64 offset,
			const struct spe_cpu *cpu, struct text *out)
{
	struct spe_packet packet;

	if (!spe_packet__parse(&packet, data + at, size - at, offset + at))
		packet = (struct spe_packet){ .type = SPE_PACKET_BAD, .size = 1 };
	if (packet.type == SPE_PACKET_PADDING || packet.type == SPE_PACKET_ALIGNMENT)
		packet.size = spe_skip_padding(data + at + packet.size,
					       data + min_u64(size, at + BYTES_PER_LINE)) -
			      (data + at);
	text__string(out, ".  ");
	text__hex_zeros(out, at, 8);
	text__string(out, ": ");
	for (size_t i = 0; i < packet.size; i++) {
		text__char(out, ' ');
		text__hex_zeros(out, data[at + i], 2);
	}
	text__repeat(out, ' ', 3 * (BYTES_PER_LINE - packet.size) + 1);
	describe_packet(&packet, cpu, out);
	text__char(out, '\n');
	return at + packet.size;
}
