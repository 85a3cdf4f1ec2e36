/* Numbers the distinct names of a unit. */
#include "unit.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    int length, symbol;
} SymbolKey;

static int compare_keys(const void *left, const void *right) {
    const SymbolKey *a = left, *b = right;
    return a->length != b->length ? a->length - b->length
                                  : memcmp(a->text, b->text, (size_t)a->length);
}

int unit_symbol(const Unit *unit, const char *name, int length) {
    SymbolKey *const *found = (SymbolKey *const *)tfind(&(SymbolKey){name, length, NONE},
                                                        &unit->symbol_tree, compare_keys);
    return found ? (*found)->symbol : NONE;
}

int unit_intern(Unit *unit, CToken name) {
    name.symbol = unit_symbol(unit, name.text, name.length);
    if (name.symbol != NONE)
        return name.symbol;
    name.symbol = unit->symbols.count;
    SymbolKey *key = malloc(sizeof *key);
    if (key)
        *key = (SymbolKey){name.text, name.length, name.symbol};
    if (key && LIST_ADD(unit->symbols, (Symbol){.token = name, .definition = NONE}) &&
        tsearch(key, &unit->symbol_tree, compare_keys))
        return name.symbol;
    free(key);
    unit->out_of_memory = true;
    return NONE;
}
