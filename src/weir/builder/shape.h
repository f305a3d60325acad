// When two nodes are the same operation, and what is left of their claims when one stands for both.
// Numbering by operands, hoisting and sinking all build on this.
#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Whether two nodes differ only in operands and in claims: flags, metadata, attributes and location.
inline bool haveSameShape(const Node &a, const Node &b) {
  if (a.op != b.op || a.type != b.type || a.operandCount != b.operandCount)
    return false;
  if (!has(a.op, trait::Calls))
    return a.payload == b.payload && (a.detail == b.detail || a.op == Op::Load || a.op == Op::Store);
  return a.detail == b.detail && a.call().type == b.call().type && a.call().convention == b.call().convention &&
         a.call().bundles.empty() && b.call().bundles.empty() &&
         (a.payload == b.payload ||
          a.call().attributes.intersectWith(a.call().type->getContext(), b.call().attributes));
}

/// Makes `kept`, which stays where it is, claim no more about its value than `other` does.
void intersectClaims(Context &context, Node &kept, const Node &other);

/// The node that can stand, at a new place, for several of the same shape.
Node mergeTwins(const NodeTable &table, ArrayRef<Value> twins);

} // namespace weir
