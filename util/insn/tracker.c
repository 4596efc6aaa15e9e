// SPDX-License-Identifier: GPL-2.0
/*
 * DWARF says which registers hold a function's named pointers. Most accesses in optimized code go
 * through others: `a->b->c` passes through a register that has no name. So the function is run in
 * the abstract, over its flow graph, until what is known at the start of each block holds on every
 * path into it. Loading a pointer member gives a pointer of the member's type, and stack slots
 * remember what was spilled to them.
 *
 * Jump tables are not read. A block that nothing else leads to is taken to follow every computed
 * jump of the function.
 */
#include "util/insn/tracker.h"

#include "util/insn/flow-graph.h"
#include "util/insn/register-state.h"

#define LARGEST_RESULT_IN_REGISTERS 16
#define MAX_ROUNDS 64
/* After it is realigned, the stack counts as a frame this far from any other. */
#define FRAME_DISTANCE BIT(32)

static const struct data_type stack_operation = { .name = "(stack operation)" };
static const struct data_type stack_canary = { .name = "(stack canary)" };

struct tracker {
	struct variables *variables;
	const struct instruction_set *set;
	const struct function *function;
	struct flow_graph graph;
	struct state *entries; /* by block */
	struct state after_computed_jump;
	/* By instruction and register: what DWARF says, as one plus an index in the places. */
	u32 (*declared)[NR_REGISTERS];
	VEC(const struct object_place *) locals; /* places that may be in the frame */
};

static struct value frame_at(s64 offset)
{
	return (struct value){ .origin = ORIGIN_FRAME, .offset = offset };
}

static struct value as_address(const struct tracker *tracker, struct value value)
{
	if (value.origin == ORIGIN_ZERO &&
	    variables__is_absolute_address(tracker->variables, value.offset))
		value.origin = ORIGIN_IMAGE;
	return value;
}

/* The largest variable around an address in the frame. */
static struct value in_local(const struct tracker *tracker, const struct state *state, u64 vaddr,
			     struct value address, const char **name)
{
	struct value best = VALUE_UNKNOWN;

	vec__each(local, &tracker->locals) {
		const struct object_place *place = *local;
		struct value base;
		u64 offset;

		if (vaddr < place->start || vaddr >= place->end)
			continue;
		base = place->reg == REGISTER_CFA ? frame_at(0) : state->registers[place->reg];
		offset = (u64)address.offset - base.offset - place->offset;
		if (base.origin != ORIGIN_FRAME || base.stride || offset >= place->type->size ||
		    (best.type && best.type->size >= place->type->size))
			continue;
		best = value__object(place->type, offset);
		*name = place->variable;
	}
	return best;
}

static struct value in_global(const struct tracker *tracker, u64 vaddr, struct value address,
			      const char **name)
{
	struct variable variable;

	if (!variables__at(tracker->variables, address.offset, vaddr, &variable))
		return VALUE_UNKNOWN;
	*name = variable.name;
	return value__object(variable.type, address.offset - variable.vaddr);
}

/* An address in the frame or the binary, as one in the variable that is there. */
static struct value in_variable(const struct tracker *tracker, const struct state *state, u64 vaddr,
				struct value address, const char **name)
{
	struct value object = address.origin == ORIGIN_FRAME
				      ? in_local(tracker, state, vaddr, address, name)
				      : in_global(tracker, vaddr, address, name);

	/* A variable has no others of its kind around it, so an index must stay within. */
	if (!object.type || (address.stride && (address.stride >= object.type->size ||
						object.type->kind < TYPE_ARRAY)))
		return VALUE_UNKNOWN;
	object.stride = address.stride;
	return object;
}

static bool identify(const struct tracker *tracker, const struct state *state, u64 vaddr,
		     struct value address, u64 size, struct data_access *access)
{
	struct object_part part;

	address = as_address(tracker, address);
	if (address.origin == ORIGIN_FRAME || address.origin == ORIGIN_IMAGE)
		address = in_variable(tracker, state, vaddr, address, &access->variable);
	if (address.origin != ORIGIN_OBJECT || !value__locate(address, size, &part))
		return false;
	access->type = address.type;
	access->offset = part.offset;
	access->index_is_unknown = part.index_is_unknown;
	return true;
}

static bool is_slot(struct value address)
{
	return address.origin == ORIGIN_FRAME && !address.stride;
}

static struct value load(const struct tracker *tracker, const struct state *state, u64 vaddr,
			 struct value address)
{
	const struct slot *slot = is_slot(address) ? state__slot(state, address.offset) : NULL;
	struct data_access access = { 0 };
	const struct data_type *target = NULL;

	if (identify(tracker, state, vaddr, address, WORD, &access))
		target = variables__target_at(tracker->variables, access.type, access.offset);
	if (target || !slot)
		return value__object(target, 0);
	/* A variable's address may have been passed on, and its slot changed from elsewhere. */
	return access.type ? VALUE_UNKNOWN : slot->value;
}

static struct value returned_by(const struct tracker *tracker, const struct effect *call)
{
	const struct data_type *target = NULL;

	vec__each(typed, &tracker->function->calls)
		if (typed->return_address == call->vaddr + call->length)
			target = typed->target;
	target = target ?: variables__returned_by(tracker->variables, call->target);
	return target ? value__object(target, 0)
		      : (struct value){ .stride = 1, .is_untyped = true };
}

static struct value assigned_value(const struct tracker *tracker, const struct state *state,
				   const struct effect *effect)
{
	struct value value = state__evaluate(state, &effect->value);

	if (effect->otherwise != NO_REGISTER)
		value = value__meet(value, state->registers[effect->otherwise]);
	if (effect->is_narrow && value.origin != ORIGIN_ZERO)
		return VALUE_UNKNOWN;
	return value.stride ? value : as_address(tracker, value);
}

static void move_words(const struct tracker *tracker, struct state *state,
		       const struct effect *effect, struct value *loaded)
{
	struct value address = state__evaluate(state, &effect->address);

	if (effect->writes && is_slot(address))
		state__store(state, effect, address.offset);
	for (size_t i = 0; !effect->writes && i < ARRAY_SIZE(effect->moved); i++) {
		if (effect->moved[i] == NO_REGISTER)
			continue;
		loaded[i] = load(tracker, state, effect->vaddr,
				 value__add(address, value__number(i * WORD)));
		if (effect->adds_word)
			loaded[i] = value__add(loaded[i], state->registers[effect->moved[i]]);
	}
}

static void execute(const struct tracker *tracker, struct state *state, const struct effect *effect)
{
	struct value loaded[] = { VALUE_UNKNOWN, VALUE_UNKNOWN }, assigned = VALUE_UNKNOWN;
	struct value *stack_pointer = &state->registers[tracker->set->stack_pointer];

	if (effect->assigned != NO_REGISTER)
		assigned = assigned_value(tracker, state, effect);
	if (effect->reach == REACH_DATA)
		move_words(tracker, state, effect, loaded);
	for (u32 clobbered = effect->clobbered; clobbered; clobbered &= clobbered - 1)
		state->registers[__builtin_ctz(clobbered)] = VALUE_UNKNOWN;
	for (size_t i = 0; !effect->writes && i < ARRAY_SIZE(effect->moved); i++)
		if (effect->moved[i] != NO_REGISTER)
			state->registers[effect->moved[i]] = loaded[i];
	if (effect->assigned != NO_REGISTER)
		state->registers[effect->assigned] = assigned;
	if (effect->flow == FLOW_CALL)
		state->registers[tracker->set->result] = returned_by(tracker, effect);
	if (!is_slot(*stack_pointer))
		*stack_pointer =
			frame_at((effect - tracker->graph.effects.at + 1) * FRAME_DISTANCE);
}

static void apply_declared(const struct tracker *tracker, struct state *state, size_t index)
{
	u64 vaddr = tracker->graph.effects.at[index].vaddr;

	for (size_t reg = 0; reg < NR_REGISTERS; reg++) {
		struct value *tracked = &state->registers[reg], declared;
		const struct object_place *place;
		const char *name;

		if (!tracker->declared[index][reg])
			continue;
		place = &tracker->function->places.at[tracker->declared[index][reg] - 1];
		declared = value__object(place->type, -(u64)place->offset);
		if (tracked->label)
			state__declare_copies(state, *tracked, declared);
		/* The frame holds temporaries too, which only the pointer to them describes. */
		if (tracked->origin == ORIGIN_FRAME && !place->is_variable && !place->offset &&
		    !in_local(tracker, state, vaddr, *tracked, &name).type &&
		    tracked->offset != state->registers[tracker->set->stack_pointer].offset)
			*tracked = declared;
		else
			*tracked = value__refine(*tracked, declared);
	}
}

static void note_access(const struct tracker *tracker, const struct state *state,
			const struct effect *effect, typed_accesses_t *accesses)
{
	struct data_access access = { 0 };

	if (effect->reach == REACH_DATA) {
		identify(tracker, state, effect->vaddr, state__evaluate(state, &effect->address),
			 effect->size, &access);
	} else if (effect->reach != REACH_NONE) {
		access.type = effect->reach == REACH_CANARY ? &stack_canary : &stack_operation;
		access.is_pseudo = true;
	}
	if (!access.type)
		return;
	vec__push(accesses, (struct typed_access){ effect->vaddr, access });
	if (effect->may_fuse && effect < &vec__last(&tracker->graph.effects) &&
	    effect[1].flow == FLOW_BRANCH)
		vec__push(accesses, (struct typed_access){ effect[1].vaddr, access });
}

/* `accesses` may be NULL. */
static void run_block(const struct tracker *tracker, const struct block *block, struct state *state,
		      typed_accesses_t *accesses)
{
	for (size_t i = block->first; i < block->end; i++) {
		state__label_unknowns(state, i, i == block->first);
		apply_declared(tracker, state, i);
		if (accesses)
			note_access(tracker, state, &tracker->graph.effects.at[i], accesses);
		execute(tracker, state, &tracker->graph.effects.at[i]);
	}
}

/* Where nothing is known but what the unwind table says of the frame. */
static void enter_afresh(struct tracker *tracker, size_t block)
{
	u64 vaddr = tracker->graph.effects.at[tracker->graph.blocks.at[block].first].vaddr;
	struct state state = { .is_reached = true };
	s64 offset;
	u32 reg;

	for (reg = 0; reg < NR_REGISTERS; reg++)
		state.registers[reg] = VALUE_UNKNOWN;
	if (variables__frame_rule(tracker->variables, vaddr, &reg, &offset) && reg < NR_REGISTERS)
		state.registers[reg] = frame_at(-(u64)offset);
	state__meet(&tracker->entries[block], &state);
}

/* A large result is written through a pointer that the caller passes, and DWARF does not show. */
static void enter_function(struct tracker *tracker, size_t block)
{
	const struct data_type *result = tracker->function->result;

	enter_afresh(tracker, block);
	if (result && data_type__is_record(result) && result->size > LARGEST_RESULT_IN_REGISTERS)
		tracker->entries[block].registers[tracker->set->result_address] =
			value__object(result, 0);
}

static void follow_computed_jumps(struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->graph.blocks.count; i++)
		if (!tracker->graph.blocks.at[i].has_predecessor)
			state__meet(&tracker->entries[i], &tracker->after_computed_jump);
	tracker->after_computed_jump.has_changed = false;
}

/* A computed jump out of a frame that is already gone is a tail call. */
static bool is_switch(const struct tracker *tracker, const struct block *block,
		      const struct state *state, bool has_frame)
{
	s64 depth = state->registers[tracker->set->stack_pointer].offset;

	return tracker->graph.effects.at[block->end - 1].flow == FLOW_COMPUTED_JUMP &&
	       !(has_frame && block->first != 0 && depth >= -WORD && depth <= 0);
}

/* Returns whether anything was left to do. */
static bool run_round(struct tracker *tracker, bool *has_frame)
{
	bool has_run = false;

	for (size_t i = 0; i < tracker->graph.blocks.count; i++) {
		const struct block *block = &tracker->graph.blocks.at[i];
		struct state state;

		if (!tracker->entries[i].has_changed)
			continue;
		tracker->entries[i].has_changed = false;
		state = tracker->entries[i];
		run_block(tracker, block, &state, NULL);
		for (size_t j = 0; j < ARRAY_SIZE(block->successors); j++)
			if (block->successors[j] != NO_BLOCK)
				state__meet(&tracker->entries[block->successors[j]], &state);
		*has_frame |= state.registers[tracker->set->stack_pointer].offset < -WORD;
		if (is_switch(tracker, block, &state, *has_frame))
			state__meet(&tracker->after_computed_jump, &state);
		has_run = true;
	}
	if (tracker->after_computed_jump.has_changed)
		follow_computed_jumps(tracker);
	return has_run;
}

static bool settle(struct tracker *tracker)
{
	bool has_frame = false;

	for (int round = 0; round < MAX_ROUNDS; round++)
		if (!run_round(tracker, &has_frame))
			return true;
	return false;
}

/* Of several pointers in one register, the one to the largest object tells most. */
static void declare(struct tracker *tracker, const struct object_place *place)
{
	const struct object_place *places = tracker->function->places.at;
	size_t end = flow_graph__position(&tracker->graph, place->end);

	for (size_t i = flow_graph__position(&tracker->graph, place->start); i < end; i++) {
		u32 *holder = &tracker->declared[i][place->reg];

		if (!*holder || places[*holder - 1].type->size < place->type->size ||
		    (places[*holder - 1].offset && !place->offset &&
		     places[*holder - 1].type->size == place->type->size))
			*holder = place - places + 1;
	}
}

static void read_places(struct tracker *tracker)
{
	tracker->declared =
		must_calloc(tracker->graph.effects.count + 1, sizeof(*tracker->declared));
	vec__each(place, &tracker->function->places) {
		bool is_in_frame =
			place->reg == REGISTER_CFA || place->reg == tracker->set->stack_pointer;

		if (is_in_frame || place->is_variable)
			vec__push(&tracker->locals, place);
		/* A class passed by reference lies outside the frame. A scalar there is a member.
		 */
		if (!is_in_frame && place->type->size &&
		    (!place->is_variable || data_type__is_record(place->type)))
			declare(tracker, place);
	}
}

static bool run_function(struct tracker *tracker)
{
	size_t entry = flow_graph__position(&tracker->graph, tracker->function->entry);

	for (size_t i = 0; i < tracker->graph.blocks.count; i++)
		if (tracker->graph.blocks.at[i].first == entry)
			enter_function(tracker, i);
	if (!settle(tracker))
		return false;
	/* What is left is entered from elsewhere, as exception handlers are. */
	for (size_t i = 0; i < tracker->graph.blocks.count; i++)
		if (!tracker->entries[i].is_reached && !tracker->graph.blocks.at[i].has_predecessor)
			enter_afresh(tracker, i);
	return settle(tracker);
}

void track_function(struct variables *variables, const struct function *function,
		    typed_accesses_t *accesses)
{
	struct tracker tracker = { .variables = variables, .function = function };
	enum arch arch = variables__arch(variables);
	bool has_settled;

	if (arch == ARCH_OTHER)
		return;
	tracker.set = arch == ARCH_X86_64 ? &x86_64_instructions : &arm64_instructions;
	flow_graph__build(&tracker.graph, tracker.set, function);
	tracker.entries = must_calloc(tracker.graph.blocks.count + 1, sizeof(*tracker.entries));
	read_places(&tracker);
	has_settled = run_function(&tracker);
	for (size_t i = 0; i < tracker.graph.blocks.count; i++) {
		if (!has_settled || !tracker.entries[i].is_reached) {
			tracker.entries[i].is_reached = false;
			enter_afresh(&tracker, i);
		}
		run_block(&tracker, &tracker.graph.blocks.at[i], &tracker.entries[i], accesses);
	}
	vec__free(&tracker.locals);
	free(tracker.declared);
	free(tracker.entries);
	flow_graph__free(&tracker.graph);
}
