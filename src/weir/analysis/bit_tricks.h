// Cheap tests for the code that LLVM's narrow matchers know. They may say yes in vain.
#pragma once

#include "weir/analysis/loops.h"

namespace weir {

/// A small loop that takes a number apart bit by bit: to count bits, or for a CRC.
bool isBitLoop(const Graph &graph, const Loop &loop);
bool mayBeCrc(const Graph &graph, const Loop &loop);
bool mayHaveBitLoop(const Graph &graph);

/// A count of bits by masks or by a table, a guarded rotation, or the upper half of a product by its parts.
bool mayHaveBitFormula(const Graph &graph);

} // namespace weir
