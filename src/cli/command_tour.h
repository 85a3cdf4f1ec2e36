#pragma once

#include "cli.h"

/* Walks through the lesson in the explorer. Without a terminal, checks it and prints it. */
bool command_tour(Options *options, Error *error);
