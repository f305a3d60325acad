// Finds what some bytes hold at a point, by walking back along every path to an access that tells.
// An address that depends on ports is translated at each label, so `a[i]` finds the `a[i + 1]` of the
// previous iteration.
#pragma once

#include "weir/analysis/alias.h"
#include "weir/analysis/predicates.h"

namespace weir {

/// A node that tells what the bytes hold.
struct Witness {
  enum class Kind : uint8_t { Load, Store, Fill, Copy, Zero, Undefined, Impossible, Choice };
  Kind kind;
  Value node = {};
  uint64_t offset = 0;               ///< Of the bytes within what the node accesses.
  std::array<Value, 2> options = {}; ///< For a select of addresses, an access to each.
};

class ContentFinder {
public:
  ContentFinder(const Graph &graph, const Aliases &aliases);

  /// What a walk has found: a witness at the end of each run in which a path stops.
  struct Findings {
    SmallVector<std::pair<Value, Witness>, 4> witnesses;
    SmallVector<std::pair<Value, Access>, 8> visited;
    /// What holds at the load. An origin that contradicts it need not have a witness.
    PathCondition condition;
  };

  /// Walks from just before `point` to the start of its run. Gives a witness, or nothing and whether the way is clear.
  /// `type` is what the bytes are wanted as; null wants only the writer.
  std::optional<Witness> searchRun(Value point, const Access &access, Type *type, bool &isClear);
  /// Walks all paths that lead to the end of a run. On failure, leaves `findings` as it was.
  bool searchPaths(Value last, const Access &start, Type *type, Findings &findings);
  /// The access as it is before the edge into a label's `column`, if that can be said.
  std::optional<Access> translate(Access access, Value label, unsigned column) const;
  /// Whether nothing between two nodes of one run may write the bytes.
  bool isUnwrittenBetween(Value first, Value second, const Access &access) const;
  /// Whether any other access could be a witness for a load.
  bool mayHaveWitness(Value load, const Access &access) const;

  /// Each load gets a fresh allowance of steps.
  void refill() { fuel = stepsPerSearch; }
  bool spend() { return --fuel >= 0; }
  bool isSpent() const { return fuel < 0; }
  static constexpr int stepsPerSearch = 160;

private:
  std::optional<Witness> witnessAt(Value id, const Access &access, Type *type) const;
  std::optional<Witness> searchChoices(Value point, const Access &access, Type *type);
  bool isRuledOut(Value end, const Access &access, const PathCondition &condition) const;

  const Graph &graph;
  const Aliases &aliases;
  NodeMap<Value> previousAccess;
  llvm::DenseMap<std::pair<Value, int64_t>, uint32_t> accessCounts;
  llvm::DenseSet<Value> writtenWide; ///< Bases of copies, fills, allocations and indexed accesses.
  int fuel = 0;
};

} // namespace weir
