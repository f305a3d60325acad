// The one interface for "can these touch the same bytes?". It asks, cheapest first: offsets from one
// base, distinct objects and what has escaped by then, type tags, alias scopes, points-to sets, and
// what each function does to private globals.
//
// A store may change the type of memory. So type tags only show that a read does not see an earlier write:
// `mayClobber` and `mayObserve` use them, and no other query does.
//
// Two accesses are compared within one iteration of each loop, unless one says `crossesIterations`.
#pragma once

#include "weir/analysis/access.h"
#include "weir/analysis/analyses.h"
#include "weir/analysis/pointers.h"
#include "weir/analysis/points_to.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

class Aliases {
public:
  /// For a draft: knows only of the `uncapturedSlots` that they never escape.
  Aliases(const NodeTable &table, Analyses &analyses) : table(table), analyses(analyses) {}
  /// For a finished graph: also knows from where on each object has escaped.
  static Aliases of(const Graph &graph, Analyses &analyses);

  bool mayAlias(const Access &a, const Access &b) const { return mayAlias(a, b, Types::Ignored); }
  /// Whether a node may do to the bytes any of what `wanted` asks about.
  bool mayAccess(Value node, const Access &access, llvm::ModRefInfo wanted) const {
    return mayAccess(node, access, wanted, Types::Ignored);
  }
  bool mayWrite(Value node, const Access &access) const { return mayAccess(node, access, llvm::ModRefInfo::Mod); }
  /// Whether a load that runs after a node may read what that has written.
  bool mayClobber(Value node, const Access &loaded) const {
    return mayAccess(node, loaded, llvm::ModRefInfo::Mod, Types::Trusted);
  }
  /// Whether a node that runs after a store may read what that has written.
  bool mayObserve(Value node, const Access &stored) const {
    return mayAccess(node, stored, llvm::ModRefInfo::Ref, Types::Trusted);
  }

  /// What a load or store touches.
  Access accessOf(Value id) const;

  /// Whether the function itself allocates the object, and nothing else can know its address when `at` runs.
  bool isPrivate(Value object, Value at) const;
  /// Whether all that a pointer may point to is constant memory.
  bool isConstant(Value pointer) const { return pointsTo && pointsTo->isConstant(pointer); }

  llvm::SmallDenseSet<Value, 8> uncapturedSlots;

private:
  enum class Origin : uint8_t;
  enum class Types : uint8_t { Ignored, Trusted };

  bool mayAlias(const Access &a, const Access &b, Types types) const;
  bool mayAccess(Value id, const Access &access, llvm::ModRefInfo wanted, Types types) const;
  Origin originOf(Value object) const;
  bool hasEscaped(Value object, Value at) const;
  bool areDistinct(Value a, Value b) const;
  bool callMayAccess(Value node, const Access &access, llvm::ModRefInfo wanted) const;

  const NodeTable &table;
  Analyses &analyses;
  const PointerUses *uses = nullptr;
  std::optional<PointsTo> pointsTo;
  mutable NodeMap<uint32_t> accessIndex;
  mutable SmallVector<Access, 0> accesses;
};

} // namespace weir
