// What LLVM's late passes may find in a function. These tests are cheap, and may say yes in vain.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

using Prospects = uint16_t;

namespace prospect {
enum : Prospects { // NOLINT(performance-enum-size): the late passes add bits of their own
  Loop = 1 << 0,
  TightLoop = 1 << 1, ///< One that makes no call with an effect, or has a pragma: it may be vectorized or unrolled.
  Packs = 1 << 2,     ///< Like operations side by side, which one on vectors may replace.
  Vectors = 1 << 3,
  Floats = 1 << 4,    ///< Made from integers.
  Remainder = 1 << 5, ///< Or a division.
  Assumption = 1 << 6,
  Branches = 1 << 7, ///< That may be merged: not so in a function with a computed `goto`, which must stay threaded.
  FirstFree = 1 << 8,
};
} // namespace prospect

Prospects prospectsOf(const Graph &graph);

} // namespace weir
