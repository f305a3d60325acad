// Finds what some bytes hold at a point, by following the versions of memory back along every path to an
// access that tells.
// An address that depends on ports is translated at each label, so `a[i]` finds the `a[i + 1]` of the
// previous iteration.
#pragma once

#include "weir/analysis/memory.h"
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
  ContentFinder(const Graph &graph, const Memory &memory);

  /// Bytes whose contents are sought.
  struct Query : Access {
    /// What they are wanted as. Null wants only their last writer.
    Type *type = nullptr;
    llvm::Align align = {};
    /// The walk has passed a store of this value that may be to the same place, so only this value will do.
    Value restored = {};
  };

  /// What a walk has found: a witness at the end of each run in which a path stops.
  struct Findings {
    explicit Findings(const Graph &graph) : condition(graph) {}
    SmallVector<std::pair<Value, Witness>, 4> witnesses;
    SmallVector<std::pair<Value, Query>, 8> visited;
    /// What holds at the load. An origin that contradicts it need not have a witness.
    PathCondition condition;
  };

  /// Walks from just before `point` to the start of its run. Gives a witness, or nothing and whether the way is clear.
  std::optional<Witness> searchRun(Value point, Query &query, bool &isClear);

  /// Walks all paths that lead to the end of a run. On failure, leaves `findings` as it was.
  bool searchPaths(Value last, const Query &start, Findings &findings);

  /// The query as it is before the edge into a label's `column`, if that can be said.
  std::optional<Query> translate(Query query, Value label, unsigned column) const;
  /// Whether any other access could be a witness for a load.
  bool mayHaveWitness(Value load, const Access &access) const;

  /// Each load gets a fresh allowance of steps.
  void refill() { fuel = stepsPerSearch; }
  bool spend() { return --fuel >= 0; }
  bool isSpent() const { return fuel < 0; }
  static constexpr int stepsPerSearch = 160;

private:
  std::optional<Witness> witnessAt(Value id, const Query &query) const;
  std::optional<Witness> searchReaders(Value version, NodeRange range, const Query &query);
  bool passes(Value writer, Query &query) const;
  std::optional<Witness> searchChoices(Value point, const Query &query);

  const Graph &graph;
  const Memory &memory;
  const Aliases &aliases;
  llvm::DenseMap<std::pair<Value, int64_t>, uint32_t> accessCounts;
  llvm::DenseSet<Value> writtenWide; ///< Bases of copies, fills, allocations and indexed accesses.
  int fuel = 0;
};

} // namespace weir
