// What a function does with the addresses of what it allocates, and with its pointer parameters.
#pragma once

#include "weir/graph/graph.h"

#include <llvm/Support/ModRef.h>

namespace weir {

class PointerUses {
public:
  explicit PointerUses(const Graph &graph);

  struct Summary {
    /// From this node on, the address may have been stored, converted, returned or kept by a call.
    /// For a capture in a loop, that is from the loop's start on. Empty if it never is.
    Value capturedFrom = {};
    /// Later nodes that no capture so far leads to, such as the other arms of its gamma.
    NodeRange spared = {};
    /// Incomplete if it is captured.
    llvm::ModRefInfo access = llvm::ModRefInfo::NoModRef;

    bool isCapturedAt(Value node) const { return capturedFrom <= node && !spared.contains(node); }
    bool isCaptured() const { return bool(capturedFrom); }
  };

  /// The allocation or parameter that a pointer is certainly derived from, or nothing.
  Value rootOf(Value pointer) const { return pointer.isNode() ? roots[pointer] : Value(); }
  const Summary &operator[](Value root) const { return summaries[root]; }

private:
  void findRoots(const Graph &graph);
  bool visitUse(const Graph &graph, Value user, unsigned position, Value root);

  NodeMap<Value> roots;
  NodeMap<Summary> summaries;
};

} // namespace weir
