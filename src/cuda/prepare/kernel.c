/* Takes an entry through lowering, analysis and emission, and keeps what launches need. */
#include "compiled.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_REGISTERS = 32, LOCAL_ALIGNMENT = 16 };

static bool is_reported(const Area *area) {
    if (area->at != NONE)
        return area->read || area->written || area->is_pointer;
    return (area->read || area->written) &&
           (area->space == STATE_GLOBAL || area->space == STATE_CONST);
}

static KernelPointer pointer_of(const PtxModule *module, const Area *area) {
    KernelPointer pointer = {.at = area->at, .read = area->read, .written = area->written};
    pointer.steers = area->steers;
    pointer.is_counter = area->has_atomics;
    pointer.kind = ptx_types[area->type].kind;
    pointer.element_bytes = ptx_types[area->type].bytes;
    if (area->variable != NONE) {
        pointer.variable = module->variables.items[area->variable].name;
        pointer.is_single = module->variables.items[area->variable].bytes == pointer.element_bytes;
        pointer.initialised = module->variables.items[area->variable].initial.count > 0;
    }
    return pointer;
}

/* Arguments in their order, then variables. */
static int by_place(const void *a, const void *b) {
    const KernelPointer *x = a, *y = b;
    if (x->variable && y->variable)
        return strcmp(x->variable, y->variable);
    return ((unsigned)x->at > (unsigned)y->at) - ((unsigned)x->at < (unsigned)y->at);
}

static void note_inputs(KernelFacts *facts, bool *steering, const Analysis *analysis) {
    const Code *code = analysis->code;
    for (int v = 0; v < analysis->value_count; v++) {
        const Value *value = &code->values.items[v];
        if (value->kind == VALUE_ARGUMENT && analysis->values[v].needed)
            memset(steering + value->index, true, (size_t)ptx_types[value->type].bytes);
        if (value->kind == VALUE_SPECIAL && value->index < SPECIAL_BLOCK)
            facts->uses_thread[value->index - SPECIAL_THREAD] = true;
        else if (value->kind == VALUE_SPECIAL && value->index < SPECIAL_BLOCK_SIZE)
            facts->uses_block[value->index - SPECIAL_BLOCK] = true;
    }
    bool indexes_arguments = false;
    for (int s = 0; s < analysis->step_count; s++)
        indexes_arguments |=
            analysis->steps[s].needed && analysis->steps[s].op->space == STATE_PARAM;
    if (indexes_arguments)
        memset(steering, true, (size_t)code->entry->argument_size);
}

static bool keep_facts(Kernel *kernel, const Analysis *analysis) {
    const Code *code = analysis->code;
    KernelFacts *facts = &kernel->facts;
    size_t count = (size_t)analysis->area_count;
    KernelPointer *pointers = calloc(count + 1, sizeof *pointers);
    bool *steering = calloc((size_t)code->entry->argument_size + 1, sizeof *steering);
    *facts = (KernelFacts){.entry = code->entry, .pointers = pointers, .steering_bytes = steering};
    kernel->areas = calloc(count + 1, sizeof *kernel->areas);
    if (!pointers || !steering || !kernel->areas)
        return false;
    memcpy(kernel->areas, analysis->areas, count * sizeof *kernel->areas);
    kernel->area_count = analysis->area_count;
    for (int i = 0; i < kernel->area_count; i++) {
        const Area *area = &kernel->areas[i];
        if (is_reported(area))
            pointers[facts->pointer_count++] = pointer_of(kernel->module, area);
        if (area->space == STATE_SHARED) {
            facts->uses_dynamic_shared |= kernel->module->variables.items[area->variable].is_extern;
            kernel->reads_shared |= area->needed_until > 0;
        }
        kernel->reads_local |= area->space == STATE_LOCAL && area->needed_until > 0;
    }
    qsort(pointers, (size_t)facts->pointer_count, sizeof *pointers, by_place);
    facts->static_shared_bytes = code->shared_bytes;
    note_inputs(facts, steering, analysis);
    return true;
}

static bool compile(Kernel *kernel, const KernelOrigin *origin, const Assembly *assembly,
                    Analysis *analysis, Code *code, Error *error) {
    if (!code_lower(code, origin, assembly, error))
        return false;
    code_propagate(code);
    code_leave_out_printing(code);
    if (assembly)
        code_follow_loops(code, assembly);
    if (code->exhausted)
        return error_no_memory(error);
    bool has_lines = origin->source && origin->file;
    if (!analysis_run(analysis, code, error) ||
        (has_lines && !kernel_place_hoisted_loads(kernel, analysis, error)) ||
        !kernel_find_sites(kernel, analysis, has_lines, error) ||
        !kernel_find_caveats(kernel, analysis, assembly, error) ||
        !kernel_emit(kernel, analysis, error) || !kernel_add_sorter(kernel, analysis, error) ||
        !kernel_assign_slots(kernel, code, error))
        return false;
    kernel->registers = assembly && assembly->registers > 0 ? assembly->registers : USUAL_REGISTERS;
    kernel->local_bytes = round_up_to(code->local_bytes, LOCAL_ALIGNMENT);
    kernel->accesses = code->accesses.items;
    kernel->access_count = code->accesses.count;
    kernel->offsets = code->offsets;
    code->accesses.items = NULL;
    code->offsets = NULL;
    return keep_facts(kernel, analysis) || error_no_memory(error);
}

static void kernel_free(Kernel *kernel) {
    free(kernel->source);
    free((void *)kernel->facts.pointers);
    free((void *)kernel->facts.steering_bytes);
    free(kernel->ops.items);
    free(kernel->constants.items);
    free(kernel->accesses);
    free(kernel->assembled);
    free(kernel->areas);
    free(kernel->offsets);
    free(kernel->sites.items);
    free(kernel->uncounted.items);
    free(kernel->assumptions.items);
    free(kernel);
}

Kernel *kernel_new(const KernelOrigin *origin, Error *error) {
    Kernel *kernel = calloc(1, sizeof *kernel);
    Analysis *analysis = calloc(1, sizeof *analysis);
    Assembly assembly = {0};
    Code code = {0};
    bool made = kernel && analysis;
    if (kernel) {
        kernel->references = 1;
        kernel->module = origin->module;
        kernel->source =
            strdup(origin->source && origin->file ? origin->source : origin->module->text);
        made = made && kernel->source;
    }
    if (!made)
        error_no_memory(error);
    if (made && origin->assembly)
        made = assembly_read(&assembly, origin->module, origin->assembly, error);
    made = made &&
           compile(kernel, origin, origin->assembly ? &assembly : NULL, analysis, &code, error);
    if (analysis)
        code_analysis_release(analysis);
    free(analysis);
    if (kernel)
        kernel->assembled = assembly.instructions;
    code_release(&code);
    if (made)
        return kernel;
    if (kernel)
        kernel_free(kernel);
    return NULL;
}

void kernel_release(Kernel *kernel) {
    if (kernel && --kernel->references == 0)
        kernel_free(kernel);
}

const KernelFacts *kernel_facts(const Kernel *kernel) {
    return &kernel->facts;
}
