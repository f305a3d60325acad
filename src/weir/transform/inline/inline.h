#pragma once

#include "weir/builder/builder.h"
#include "weir/transform/passes.h"

namespace weir {

/// Copies a lambda, and inlines on the way. Without simplifying, only `always_inline` callees are inlined.
Progress sweepAndInline(Workspace &workspace, Symbol &lambda, Builder::Mode mode);

} // namespace weir
