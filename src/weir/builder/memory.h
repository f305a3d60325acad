// What the builder knows about memory. A draft has no edges yet, so it keeps a history of versions, and the last
// accesses to each address. A load reuses such an access if it is certain to have run and no write since may touch the
// address.
#pragma once

#include "weir/analysis/access.h"
#include "weir/graph/draft.h"

namespace weir {

class Builder;

/// The outcome of a rule: nothing if it does not apply, else the node's value, which is empty for a store.
using Folded = std::optional<Value>;

class MemoryModel {
public:
  using Version = uint32_t;

  explicit MemoryModel(Builder &builder) : builder(builder) {}

  /// The value that a load would give; for a store, whether that value is there already.
  Folded find(const Node &node, ArrayRef<Value> operands);
  /// Notes what a new node reads or writes.
  void record(Value id);

  void merge(ArrayRef<Version> versions);
  /// What becomes of memory in a loop that is not yet built.
  enum class InLoop : uint8_t {
    Untouched,
    Written, ///< Its later iterations may have written anything.
    Assumed, ///< What was known before it is taken to stay, which `holdsRound` must then confirm.
  };
  static InLoop in(const Node &theta) { return theta.effects & effect::Writes ? InLoop::Written : InLoop::Untouched; }
  void openLoop(BlockId header, InLoop writes);
  bool holdsRound(BlockId header, ArrayRef<Version> versions);
  void closeLoop(BlockId header, ArrayRef<Version> versions);

  Version current = 0;

private:
  struct Step {
    Value writer = {};                   ///< Empty where paths meet.
    SmallVector<Version, 2> before = {}; ///< Empty for the start and for an open loop.
    uint32_t visit = 0;
    bool isAssumed = false;
  };
  /// That a load would find the same value in each iteration of the loop that starts with a version.
  struct Assumption {
    Version start;
    Value value;
    Node load;
    Access access;
  };
  struct Content {
    Value access;
    BlockId block;
    Version version;
    uint32_t earlier;
  };

  using Key = std::tuple<Value, Value, int64_t, int64_t>;
  static Key keyOf(const LinearAddress &at) {
    return {at.base, at.index, at.offset, !at.index ? 0 : at.extension == Op::SExt ? at.scale : -at.scale};
  }
  /// Whether the load or store `node` would find `value` in one version, as it would have in an earlier one.
  bool stillHolds(Version now, Version then, Value value, const Node &node, Access access);

  Builder &builder;
  SmallVector<Step, 16> history{1};
  uint32_t visits = 0;
  SmallVector<Content, 16> contents;
  llvm::SmallDenseMap<Key, uint32_t, 16> latest;
  llvm::SmallDenseMap<BlockId, Version, 4> openLoops;
  SmallVector<Assumption, 0> assumptions;
};

} // namespace weir
