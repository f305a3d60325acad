#pragma once

#include "weir/graph/program.h"

namespace weir {

/// Guesses from the callers, top down, how hot each function is. A function of which nothing is known has 1.
class Heat {
public:
  /// A recursion group up to this size is taken for one loop.
  static constexpr size_t maxSmallGroup = 16;

  void estimate(ArrayRef<Group> callOrder);
  float of(const llvm::Function &function) const { return byFunction.lookup_or(&function, 1); }

private:
  llvm::DenseMap<const llvm::Function *, float> byFunction;
};

} // namespace weir
