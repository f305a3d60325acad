// Puts what a pass reports on into words, and finds its place in the source.
#pragma once

#include "weir/graph/journal.h"

namespace weir {

struct Mention {
  std::string words; ///< "the load", "the call of 'f'"
  const llvm::DILocation *location = nullptr;
  const llvm::Function *function = nullptr; ///< Null for a global variable.
};

class Namer {
public:
  Mention mention(const RemarkTarget &target);
  /// Must be called when a graph that was asked about may be gone.
  void forget() { slots.clear(); }

private:
  const Mention &slotOf(const NodeTable &table, Value slot);

  llvm::DenseMap<const NodeTable *, llvm::DenseMap<Value, Mention>> slots;
};

} // namespace weir
