/* Cuts a unit's tokens into declarations, by their braces and semicolons. */
#pragma once

#include "declarator.h"
#include "unit.h"

bool unit_cut(Unit *unit, Error *error);

/* Takes the next of `const int A = 1, B = 2` from the list. Returns its symbol, or NONE. */
int take_constant(const Unit *unit, TokenRun *list, TokenRun *value);
/* What the user's declaration gives the symbol, if that may be an integer; otherwise {0, 0}. */
TokenRun constant_value(const Unit *unit, const Declaration *declaration, int symbol);
/* The first declaration of the symbol that has an integer's value, or NULL. */
const Declaration *constant_declaration(const Unit *unit, int symbol);
/* With its namespaces. */
Phrase qualified_name(const Unit *unit, const Declaration *declaration);

static inline int declared_symbol(const Unit *unit, const Declaration *declaration) {
    return declaration->name == NONE ? NONE : unit->tokens.items[declaration->name].symbol;
}

static inline int declaration_file(const Unit *unit, const Declaration *declaration) {
    return unit->tokens.items[declaration->tokens.from].file;
}
