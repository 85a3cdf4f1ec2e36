#include "guess_value.h"

#include <string.h>

static const struct {
    const char *names;
    int64_t value;
} usual_values[] = {
    {"@(*offset*|*start*|*begin*|*first*|*base|*shift*|*border*|*seed*|*pad*|*lo|low*|[ijt]|ii|jj|"
     "*idx|*index|*_id|pos)",
     0},
    {"@(*iter*|*step*|*rep?(s|eat*)|*times|*round*|*pass*|*level*|*flag*|*mode*|*dilation*|"
     "*group?(s)|inc?(r|x|y)|*stride_[hwxy]|is_*|use_*)",
     1},
    {"@(stride|s|skip|gap|*radius*|rad|*halo*|*scale*|*factor*)", 2},
    {"@(*@(kernel|filter|mask|window|pool)?(_)@(size|width|height|depth|rows|cols|dim|len*|[hw])|"
     "k?(_)size|k[hw]|*channel*|comp*)",
     3},
    {"@(*batch*|*head?(s)|NH|*tiles)", 8},
    {"@(*block?(_)size*|*bins*|*classes*|*cluster*|*feature*)", 256},
};

static bool has_argument(const Instance *instance, const char *name) {
    for (int i = 0; i < instance->arguments.count; i++)
        if (strcmp(instance->arguments.items[i].field.name, name) == 0)
            return true;
    return false;
}

bool value_by_name(const Instance *instance, const char *name, int64_t *value) {
    if (strcmp(name, "T") == 0 || strcmp(name, "S") == 0) /* lengths of sequences */
        return false;
    if (strcmp(name, "r") == 0 && !has_argument(instance, "c")) /* so it counts no rows */
        name = "radius";
    for (int i = 0; i < COUNT_OF(usual_values); i++) {
        if (is_like(usual_values[i].names, name)) {
            *value = usual_values[i].value;
            return true;
        }
    }
    return false;
}
