/* Runs a block's warps in rotation, one request each, and holds them at barriers. */
#include "machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A warp that only computes lets the others run after this many operations. */
enum { LONGEST_RUN = 4096 };

void machine_free(Cursor *cursor) {
    Machine *machine = (Machine *)cursor;
    pages_release(&machine->pages);
    free(machine->registers);
    free(machine->visits);
    free(machine->last_merged);
    free(machine->shared);
    free(machine->local);
    free(machine);
}

static void set_up_warp(Machine *machine, int number) {
    const Program *program = &machine->launched->program;
    Warp *warp = &machine->warps[number];
    warp->number = number;
    warp->state = WARP_ENDED;
    warp->registers = machine->registers + (ptrdiff_t)number * machine->kernel->slot_count;
    warp->visits = machine->visits + (ptrdiff_t)number * program->site_count;
    warp->last_merged = machine->last_merged + (ptrdiff_t)number * machine->kernel->access_count;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int thread = number * WARP_LANES + lane;
        warp->all |= (uint32_t)(thread < program->block_threads) << lane;
        for (int axis = 0; axis < 3; axis++) {
            warp->registers[SLOT_THREAD + axis].lane[lane] =
                (uint64_t)(thread % program->block[axis]);
            thread /= (int)program->block[axis];
        }
    }
}

Cursor *machine_new(const Program *program) {
    const Launched *launched = (const Launched *)program;
    const Kernel *kernel = launched->kernel;
    Machine *machine = calloc(1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->launched = launched;
    machine->kernel = kernel;
    machine->constants_end = launched->constants + kernel->constants.count;
    size_t warps = (size_t)program->block_warps;
    size_t register_bytes = warps * (size_t)kernel->slot_count * sizeof(Lanes);
    machine->registers = aligned_alloc(_Alignof(Lanes), register_bytes);
    machine->visits = calloc(warps * (size_t)program->site_count + 1, sizeof *machine->visits);
    machine->last_merged = calloc(warps * (size_t)kernel->access_count + 1, sizeof(uint64_t));
    if (kernel->reads_shared)
        machine->shared = calloc((size_t)program->shared_bytes + 1, 1);
    if (kernel->reads_local)
        machine->local = calloc((size_t)program->block_threads, (size_t)kernel->local_bytes + 1);
    if (!machine->registers || !machine->visits || !machine->last_merged ||
        (kernel->reads_shared && !machine->shared) || (kernel->reads_local && !machine->local)) {
        machine_free(&machine->cursor);
        return NULL;
    }
    memset(machine->registers, 0, register_bytes);
    for (int number = 0; number < program->block_warps; number++)
        set_up_warp(machine, number);
    return &machine->cursor;
}

static void begin(Machine *machine, int64_t block) {
    const Program *program = &machine->launched->program;
    int64_t index[3];
    program_block_index(program, block, index);
    machine->block = block;
    machine->bad_address = 0;
    machine->cursor.work = (BlockWork){0};
    machine->run_length = machine->tally = machine->next_warp = 0;
    machine->live_warps = program->block_warps;
    memset(machine->barriers, 0, sizeof machine->barriers);
    memset(machine->visits, 0,
           (size_t)(program->block_warps * program->site_count) * sizeof(int64_t));
    memset(machine->last_merged, 0,
           (size_t)program->block_warps * (size_t)machine->kernel->access_count * sizeof(uint64_t));
    if (machine->shared)
        memset(machine->shared, 0, (size_t)program->shared_bytes);
    pages_forget_writes(&machine->pages);
    for (int number = 0; number < program->block_warps; number++) {
        Warp *warp = &machine->warps[number];
        warp->state = WARP_RUNS;
        warp->running = (Group){0, warp->all};
        warp->parted_count = warp->split_count = 0;
        warp->served = 0;
        warp->has_waited = false;
        for (int axis = 0; axis < 3; axis++) {
            uint64_t *lanes = warp->registers[SLOT_BLOCK + axis].lane;
            if (lanes[0] == (uint64_t)index[axis])
                continue;
            for (int lane = 0; lane < WARP_LANES; lane++)
                lanes[lane] = (uint64_t)index[axis];
        }
    }
}

void machine_start_block(Cursor *cursor, int64_t block) {
    Machine *machine = (Machine *)cursor;
    machine->wanted_block = block;
    machine->learns = machine->kernel->has_tickets && !machine->has_learnt && block > 0;
    if (!machine->has_learnt)
        machine->counter_count = 0;
    begin(machine, machine->learns ? 0 : block);
}

/* A warp that has ended is not waited for. */
static void release_if_complete(Machine *machine, int number) {
    Barrier *barrier = &machine->barriers[number];
    int expected = barrier->expected ? barrier->expected : machine->live_warps;
    if (barrier->arrived == 0 || barrier->arrived < expected)
        return;
    for (int i = 0; i < machine->launched->program.block_warps; i++) {
        Warp *warp = &machine->warps[i];
        if (warp->state == WARP_WAITS && warp->barrier == number) {
            warp->state = WARP_RUNS;
            warp->tally = machine->tally;
        }
    }
    machine->tally = 0;
    *barrier = (Barrier){0};
}

static void arrive(Machine *machine, Warp *warp, const Op *op, uint32_t lanes) {
    int first = __builtin_ctz(lanes);
    uint32_t threads = (uint32_t)operand_lanes(machine, warp, op->in[1])->lane[first];
    warp->barrier = (int)(operand_lanes(machine, warp, op->in[0])->lane[first] % BARRIER_COUNT);
    warp->has_waited |= (op->flags & FLAG_WAITS) != 0;
    if (!op->mode)
        warp->state = WARP_WAITS;
    machine->cursor.work.barriers++;
    machine->barriers[warp->barrier].arrived++;
    machine->barriers[warp->barrier].expected = (int)(threads / WARP_LANES);
    release_if_complete(machine, warp->barrier);
}

static void end_lanes(Machine *machine, Warp *warp) {
    if (warp_resume(warp))
        return;
    warp->state = WARP_ENDED;
    machine->live_warps--;
    for (int number = 0; number < BARRIER_COUNT; number++)
        if (machine->barriers[number].arrived > 0)
            release_if_complete(machine, number);
}

/* The operation at which warp_compute stopped. RUN_PAUSE if it gave no request. */
static RunState perform(Machine *machine, Warp *warp, uint32_t lanes, Step *step, Error *error) {
    const Op *op = &machine->kernel->ops.items[warp->running.at];
    RunState state = RUN_PAUSE;
    if (op->action == DO_ACCESS) {
        Served served = warp_request(machine, warp, op, lanes, step, error);
        if (served == SERVED_FAULT)
            return RUN_FAULT;
        if (served == SERVED_REQUEST)
            state = RUN_STEP;
        if (warp->served != lanes)
            return state;
        warp->served = 0;
    } else if (op->action == DO_TRAP) {
        machine_fault(machine, warp, op, (uint32_t)__builtin_ctz(lanes), error,
                      "fails an assertion or traps");
        return RUN_FAULT;
    } else if (op_reaches_memory(op) && !warp_move_data(machine, warp, op, lanes, error)) {
        return RUN_FAULT;
    }
    warp->running.at++;
    machine->cursor.work.instructions += op->issue_slots;
    if (op->action == DO_BARRIER)
        arrive(machine, warp, op, lanes);
    if (op->action == DO_EXIT)
        end_lanes(machine, warp);
    return state;
}

static RunState run_warp(Machine *machine, Warp *warp, int64_t *fuel, Step *step, Error *error) {
    int64_t allowed = MIN(*fuel, LONGEST_RUN - machine->run_length), left = allowed;
    RunState state = RUN_PAUSE;
    while (left > 0 && state == RUN_PAUSE && warp->state == WARP_RUNS) {
        uint32_t lanes = warp_compute(machine, warp, &left);
        if (lanes) {
            state = perform(machine, warp, lanes, step, error);
            left--;
        }
    }
    *fuel -= allowed - left;
    /* The order of the requests must not depend on how the fuel is handed out. */
    machine->run_length += allowed - left;
    if (state != RUN_PAUSE || warp->state != WARP_RUNS || machine->run_length == LONGEST_RUN) {
        machine->run_length = 0;
        machine->next_warp = warp->number + 1;
    }
    return state;
}

static Warp *next_in_state(Machine *machine, WarpState state) {
    int count = machine->launched->program.block_warps;
    for (int i = 0, number = machine->next_warp; i < count; i++, number++) {
        if (number >= count)
            number = 0;
        if (machine->warps[number].state == state)
            return &machine->warps[number];
    }
    return NULL;
}

static RunState report_deadlock(Machine *machine, Error *error) {
    machine->next_warp = 0;
    const Warp *warp = next_in_state(machine, WARP_WAITS);
    const Barrier *barrier = &machine->barriers[warp->barrier];
    machine_fault(
        machine, warp, &machine->kernel->ops.items[warp->running.at - 1],
        (uint32_t)__builtin_ctz(warp->running.lanes), error,
        "waits at a barrier that never completes: %d of its %s arrive", barrier->arrived,
        word_plural(barrier->expected ? barrier->expected : machine->live_warps, "warp").text);
    return RUN_FAULT;
}

/* That of the branch which closes the warp's loop, if it is in one. */
static int present_line(const Machine *machine, const Warp *warp) {
    const Op *present = &machine->kernel->ops.items[warp->running.at];
    for (const Op *op = present; op->action != DO_EXIT; op++)
        if (op->action == DO_BRANCH && op->target <= warp->running.at)
            return op->spot.line;
    return present->spot.line;
}

RunState machine_next(Cursor *cursor, int64_t *fuel, Step *step, Error *error) {
    Machine *machine = (Machine *)cursor;
    for (;;) {
        if (machine->live_warps == 0 && machine->learns) {
            machine->learns = false;
            machine->has_learnt = true;
            begin(machine, machine->wanted_block);
        }
        if (machine->live_warps == 0)
            return RUN_DONE;
        Warp *warp = next_in_state(machine, WARP_RUNS);
        if (!warp)
            return report_deadlock(machine, error);
        if (*fuel <= 0) {
            cursor->line = present_line(machine, warp);
            return RUN_PAUSE;
        }
        machine->next_warp = warp->number;
        RunState state = run_warp(machine, warp, fuel, step, error);
        if (state == RUN_FAULT || (state == RUN_STEP && !machine->learns))
            return state;
    }
}
