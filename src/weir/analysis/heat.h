#pragma once

#include "weir/graph/program.h"

namespace weir {

/// `main`, or a static constructor.
bool startsProgram(const llvm::Function &function);

/// How hot each function is: by the profile if there is one, else guessed from the callers, top down.
/// A function of which nothing is known has 1.
class Heat {
public:
  /// A recursion group up to this size is taken for one loop.
  static constexpr size_t maxSmallGroup = 16;

  void estimate(ArrayRef<Group> callOrder);
  float of(const llvm::Function &function) const { return byFunction.lookup_or(&function, 1); }
  void inherit(const llvm::Function &copy, const llvm::Function &original) {
    byFunction.insert_or_assign(&copy, of(original));
  }

private:
  llvm::DenseMap<const llvm::Function *, float> byFunction;
};

} // namespace weir
