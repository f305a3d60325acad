// Pointers in normal form: a base, at most one scaled index, and a constant offset.
#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Takes a scalar GEP apart: calls `visit(index, bytes)` for each step of `index` times `bytes`.
/// For a constant step the index is empty. Returns false, without a call, if the GEP has no such form.
bool forEachStep(const NodeTable &table, const Node &gep, ArrayRef<Value> operands,
                 llvm::function_ref<void(Value, int64_t)> visit);

/// `base + extension(index) * scale + offset`. Two pointers of one form differ by their offsets.
struct LinearAddress {
  Value base, index;
  Op extension = Op::SExt; ///< To the index width, if the index is narrower.
  int64_t scale = 0, offset = 0;

  LinearAddress(const NodeTable &table, Value pointer) { setBase(table, pointer); }

  /// These replace a part by another value, and restore the normal form.
  void setBase(const NodeTable &table, Value pointer);
  void setIndex(const NodeTable &table, Value value);

  bool hasFormOf(const LinearAddress &other) const {
    return base == other.base && index == other.index &&
           (!index || (extension == other.extension && scale == other.scale));
  }
  bool isAt(const LinearAddress &other) const { return hasFormOf(other) && offset == other.offset; }

private:
  bool addOffset(int64_t count, int64_t bytes);
};

} // namespace weir
