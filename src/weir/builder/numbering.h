// Value numbering by operands: equal operations on equal operands, and on equal memory if they read it.
#pragma once

#include "weir/graph/draft.h"
#include "weir/builder/shape.h"

namespace weir {

class Builder;

class Numbering {
public:
  explicit Numbering(Builder &builder) : builder(builder) {}

  void reserve(uint32_t count) {
    entries.reserve(count);
    keys.reserve(size_t(2) * count);
    latest.reserve(count);
  }

  /// An equal node that is certain to have run, or else the one that `append` makes.
  Value intern(const Node &node, ArrayRef<Value> operands, llvm::function_ref<Value()> append);

private:
  struct Entry {
    Op op;
    uint32_t detail;
    const void *payload;
    uint32_t firstOperand, operandCount;
    Value node; ///< It has the value of that operation, though it may be a port.
    BlockId block;
    uint32_t memory;
    uint32_t earlier; ///< The entry before with the same hash.
  };

  Builder &builder;
  SmallVector<Entry, 32> entries;
  SmallVector<Value, 64> keys;
  llvm::SmallDenseMap<uint32_t, uint32_t, 32> latest;
};

} // namespace weir
