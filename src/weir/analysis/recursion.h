// Which functions may be active several times at once, and so multiply their frames. Optimization makes no new
// cycles of calls, so the answers hold until the end.
#pragma once

#include "weir/graph/program.h"

namespace weir {

class Recursion {
public:
  enum class Kind : uint8_t {
    None,
    Possible, ///< Through a pointer, or through another module.
    Direct,   ///< In a cycle of direct calls.
  };

  Recursion(const Program &program, const llvm::TargetLibraryInfoImpl &library);

  /// A function that was made later counts as directly recursive.
  Kind of(const llvm::Function &function) const;

  /// Whether a call is, or if it is indirect may be, a step in a cycle within this module.
  bool leadsBack(const Graph &caller, Value call) const;

private:
  struct Entry {
    Kind kind = Kind::None;
    uint32_t cycle = noIndex; ///< Numbers the cycles of direct calls.
  };
  llvm::DenseMap<const llvm::Function *, Entry> entries;
};

/// The bytes in a graph's slots.
uint64_t frameBytesOf(const Graph &graph);

} // namespace weir
