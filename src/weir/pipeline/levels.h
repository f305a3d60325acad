#pragma once

#include "weir/pipeline/runner.h"

namespace weir {

/// Runs the pipeline of the runner's optimization level.
void runLevel(Runner &runner);

} // namespace weir
