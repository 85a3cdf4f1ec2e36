/* Structs in a probe. They keep the host's constructors and assignments, since without those an
 * object would seem to hold its default values. */
#pragma once

#include "probe_text.h"

/* Names what the constructors of a type will say. */
void name_constructors(Probe *probe, const Declaration *type);
void write_type(Probe *probe, const Declaration *type);
