// The one rule for speculation. A node may run at a point where it did not before if
//
//  - it has no guard, or
//  - its guard's claim is proved everywhere: the bytes lie within a slot, a symbol that is not
//    `extern_weak`, or a `dereferenceable` parameter; the divisor is a safe constant; or
//  - a guard that has been passed at that point implies its claim: the same bytes or more, at an
//    alignment that gives this one, written if this one writes, and neither released since nor, for a write, out of
//    their lifetime; or the same divisor, and for a signed division the same dividend unless that cannot be the
//    minimum.
//
// Having no state proves nothing. A node that moves above its guard must drop the metadata and attributes
// whose violation is undefined behaviour.
#pragma once

#include "weir/analysis/access.h"
#include "weir/graph/graph.h"

namespace weir {

class Guards {
public:
  explicit Guards(const Graph &graph) : graph(graph) {}

  /// Whether a node, whose operands are in scope there, may run just before `point`.
  bool isSafeAt(Value node, Value point);
  /// Whether bytes may be read, or written with what they hold, just before `point`.
  bool isAccessibleAt(const Access &access, llvm::Align align, bool writes, Value point);

private:
  bool isDivisionSafeAt(Value node, Value point);
  /// Calls `covers` on the latest guarded nodes with this divisor or base that have run at `point`.
  bool anyPassed(Value key, Value point, llvm::function_ref<bool(Value)> covers);
  bool hasBarrier(ArrayRef<Value> barriers, Value from, Value point) const;

  const Graph &graph;
  bool isIndexed = false;
  llvm::DenseMap<Value, SmallVector<Value, 2>> guardedBy;
  /// The nodes that may free memory or let another thread in.
  SmallVector<Value, 16> releases;
  SmallVector<Value, 16> lifetimeEnds;
};

/// A copy of a node that claims nothing which could make running it undefined.
Node withoutClaims(Context &context, Node node);

} // namespace weir
