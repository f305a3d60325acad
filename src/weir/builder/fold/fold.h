// The algebraic rules, one family to a file. Each rule obeys three laws:
//
//  1. The result refines the node: it is the same, or less poisonous or undefined.
//  2. It makes no more nodes than it makes needless, even if the operands have other users (`Builder::hasOneUse`
//  tells),
//     unless it opens the way for slot promotion.
//  3. It leads toward a canonical form, so that no chain of rules can cycle.
//
// A rule either gives the node's value, or edits the node and its operands in place and gives nothing.
#pragma once

#include "weir/analysis/evaluate.h"
#include "weir/builder/builder.h"
#include "weir/graph/call.h"

namespace weir {

using Operands = SmallVectorImpl<Value>;

Folded fold(Builder &builder, Node &node, Operands &operands);

/// The arm that an `if` or `switch` is known to take. May simplify the selector and reorder or drop arms.
std::optional<uint32_t> foldSelector(Builder &builder, Node &gamma, Value &selector, SmallVectorImpl<Label> &arms);

Folded foldInteger(Builder &builder, Node &node, Operands &operands);
Folded foldByFacts(Builder &builder, Node &node, Operands &operands);
Folded foldCompare(Builder &builder, Node &node, Operands &operands);
Folded foldCast(Builder &builder, Node &node, Operands &operands);
Folded foldSelect(Builder &builder, Node &node, Operands &operands);
Folded foldAddress(Builder &builder, Node &node, Operands &operands);
Folded foldAccess(Builder &builder, Node &node, Operands &operands);
Folded foldAggregate(Builder &builder, Node &node, Operands &operands);
Folded foldCall(Builder &builder, Node &node, Operands &operands);

Folded foldOrdering(Builder &builder, const Node &node, const CallView &call);
Folded foldByTable(Builder &builder, const Node &node, ArrayRef<Value> operands);
Folded foldBitFields(Builder &builder, const Node &node, ArrayRef<Value> operands);

/// A value that is `(source >> shift) & mask`, at the width of the source; a negative shift goes left.
struct BitField {
  BitField(const NodeTable &table, Value value, unsigned depth = 0);

  Value source;
  int shift = 0;
  APInt mask; ///< In the places that the bits have in the source.
};

/// A value with the same `demanded` bits and fewer operations, or the value itself.
Value dropUndemanded(const NodeTable &table, Value value, const APInt &demanded);

/// A node `op(value, constant)` with a scalar integer constant.
struct WithConstant {
  Value value;
  APInt constant;
  uint8_t flags;
};

inline std::optional<WithConstant> matchWithConstant(const NodeTable &table, Value node, Op op) {
  const APInt *constant = table.is(node, op) ? table.integer(table.operand(node, 1)) : nullptr;
  if (!constant)
    return std::nullopt;
  return WithConstant{table.operand(node, 0), *constant, table[node].flags};
}

/// The `x` of a boolean `xor x, true`, or nothing.
inline Value matchNot(const NodeTable &table, Value node) {
  auto flipped = matchWithConstant(table, node, Op::Xor);
  return flipped && flipped->constant.isAllOnes() ? flipped->value : Value();
}

/// The element type of a canonical GEP with this stride.
Type *strideType(Context &context, uint64_t bytes);

/// The same attachments with the two branch weights exchanged.
const Attachments *swapWeights(Context &context, const Attachments *attachments);

} // namespace weir
