// The one interface for "can these touch the same bytes?". It asks, cheapest first: offsets from one
// base, distinct objects and what has escaped by then, type tags, alias scopes, points-to sets, and
// what each function does to private globals.
//
// Two accesses are compared within one iteration of each loop, unless one says `crossesIterations`.
#pragma once

#include "weir/analysis/access.h"
#include "weir/analysis/analyses.h"
#include "weir/analysis/pointers.h"
#include "weir/analysis/points_to.h"

namespace weir {

class Aliases {
public:
  /// For a draft: knows only which slots never escape.
  Aliases(const NodeTable &table, Analyses &analyses) : table(table), analyses(analyses) {}
  /// For a finished graph: also knows from where on each object has escaped.
  static Aliases of(const Graph &graph, Analyses &analyses);

  bool mayAlias(const Access &a, const Access &b) const;
  /// Whether a node may do to the bytes any of what `wanted` asks about.
  bool mayAccess(Value id, const Access &access, llvm::ModRefInfo wanted) const;
  bool mayWrite(Value node, const Access &access) const { return mayAccess(node, access, llvm::ModRefInfo::Mod); }
  bool mayRead(Value node, const Access &access) const { return mayAccess(node, access, llvm::ModRefInfo::Ref); }

  /// Whether the function itself allocates the object, and nothing else can know its address when `at` runs.
  bool isPrivate(Value object, Value at) const;
  /// Whether all that a pointer may point to is constant memory.
  bool isConstant(Value pointer) const { return pointsTo && pointsTo->isConstant(pointer); }

private:
  enum class Origin : uint8_t;
  Origin originOf(Value object) const;
  bool hasEscaped(Value object, Value at) const;
  bool areDistinct(Value a, Value b) const;
  bool callMayAccess(Value node, const Access &access, llvm::ModRefInfo wanted) const;

  const NodeTable &table;
  Analyses &analyses;
  std::optional<PointerUses> uses;
  std::optional<PointsTo> pointsTo;
};

/// A graph's aliases, worked out when first asked: most passes find nothing to ask about in most functions.
class LazyAliases {
public:
  LazyAliases(const Graph &graph, Analyses &analyses) : graph(graph), analyses(analyses) {}

  const Aliases *operator->() const {
    if (!aliases)
      aliases.emplace(Aliases::of(graph, analyses));
    return &*aliases;
  }

private:
  const Graph &graph;
  Analyses &analyses;
  mutable std::optional<Aliases> aliases;
};

} // namespace weir
