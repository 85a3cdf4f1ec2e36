#pragma once

#include "plan.h"

Program *plan_program(const Instance *instance, const KernelChoices *choices,
                      const KernelPlan *plan, CacheMode cache, Error *error);
