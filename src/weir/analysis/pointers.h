// What a function does with the addresses of its slots and with its pointer parameters.
#pragma once

#include "weir/graph/graph.h"

#include <llvm/Support/ModRef.h>

namespace weir {

class PointerUses {
public:
  explicit PointerUses(const Graph &graph);

  struct Summary {
    /// It may be stored, converted, returned or passed to a call that keeps it. `access` is incomplete then.
    bool isCaptured = false;
    llvm::ModRefInfo access = llvm::ModRefInfo::NoModRef;
  };

  /// The slot or parameter that a pointer is certainly derived from, or nothing.
  Value rootOf(Value pointer) const { return pointer.isNode() ? roots[pointer] : Value(); }
  const Summary &operator[](Value root) const { return summaries[root]; }

private:
  void findRoots(const Graph &graph);
  void visitUse(const Graph &graph, Value user, unsigned position, Value root);

  NodeMap<Value> roots;
  NodeMap<Summary> summaries;
};

} // namespace weir
