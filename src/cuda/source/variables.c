#include "variables.h"

#include "changes.h"
#include "contents.h"
#include "guess_value.h"

#include "coalex/base/hash.h"

#include <inttypes.h>
#include <string.h>

/* The probe tells only an array's first 16 elements, and knows them only from a list. */
static bool is_whole(const Call *copy) {
    for (const Field *field = copy->fields.items;
         field && field < copy->fields.items + copy->fields.count; field++)
        if (strstr(field->name, ".15") || (strstr(field->name, ".0") && !copy_is_known(copy)))
            return false;
    return copy->fields.count > 0;
}

const Call *copy_into(const Instance *instance, const char *name) {
    const Findings *findings = &instance->survey->findings;
    const Unit *unit = &instance->question->unit;
    int symbol = unit_symbol(unit, name, (int)strlen(name));
    int before = instance->call->request == NONE ? instance->call->copies_before : 0;
    const Call *found = NULL;
    for (int i = 0; i < findings->copies.count && (i < before || !found); i++)
        if (findings->copies.items[i].declaration == symbol && is_whole(&findings->copies.items[i]))
            found = &findings->copies.items[i];
    return found;
}

bool copy_is_known(const Call *copy) {
    for (int i = 0; i < copy->fields.count; i++)
        if (!copy->fields.items[i].known)
            return false;
    return true;
}

bool variable_is_set_elsewhere(const Instance *instance, const char *name) {
    const Unit *unit = &instance->question->unit;
    const CToken *tokens = unit->tokens.items;
    int symbol = unit_symbol(unit, name, (int)strlen(name));
    for (int at = 2; at < unit->tokens.count && symbol != NONE; at++) {
        if (tokens[at].kind != C_NAME || tokens[at].symbol != symbol || follows_type(&tokens[at]))
            continue;
        if (change_at(unit, at).kind == CHANGE_ASSIGNED ||
            is_argument_of(tokens, at, "cudaMemcpyToSymbol*", 0) ||
            is_argument_of(tokens, at, "cudaGetSymbolAddress", 1))
            return true;
    }
    return false;
}

/* A zero would idle the kernel if it is a size, and hide a stride. */
static int64_t guessed_bits(const VariableGuess *guess, const Field *field, const char *name) {
    if (guess->kind == CONTENTS_SAME || !scalar_is_integer(field->type))
        return scalar_bits(field->type, 1);
    if (field->type.bytes == 1 || guess->range == 1)
        return 0;
    int64_t range = scalar_range(field->type, guess->range), value = 0;
    if (guess->kind == CONTENTS_RANDOM)
        return hash63(field->offset) % range;
    name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (is_like("@([cdg]|dev|const)_?*", name))
        name = strchr(name, '_') + 1;
    if (value_by_name(guess->instance, name, &value))
        return value;
    return range - (range < guess->range);
}

bool variable_fill(const VariableGuess *guess, const Field *fields, int count,
                   BufferContents *contents, Phrase *list, Error *error) {
    unsigned char bytes[MOST_VARIABLE_BYTES] = {0};
    for (const Field *field = fields; field < fields + count; field++) {
        if (field->is_pointer || field->offset < 0 || field->type.bytes > (int)sizeof(int64_t) ||
            field->offset + field->type.bytes > MOST_VARIABLE_BYTES)
            continue;
        Word name = word_format("%.40s%.20s", guess->name, field->name + strcspn(field->name, "."));
        int64_t bits = field->known ? field_value(field) : guessed_bits(guess, field, name.text);
        memcpy(bytes + field->offset, &bits, (size_t)field->type.bytes);
        Word value = scalar_is_integer(field->type)
                         ? word_format("%" PRId64, bits)
                         : word_format("%.7g", scalar_real(field->type, bits));
        phrase_add_item(list, "%s = %s", name.text, value.text);
    }
    return contents_of_bytes(bytes, contents, error);
}
