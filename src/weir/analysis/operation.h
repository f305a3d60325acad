// The one key of an operation, and what is left of the claims of nodes with one key when one stands for all.
// Numbering by operands and by uses both build on it, and so does the encoding of subgraphs.
#pragma once

#include "weir/graph/node.h"

namespace weir {

/// What a node does to its operands. Its flags, alignment, metadata, attributes and location are only claims.
struct Shape {
  explicit Shape(const Node &node)
      : op(node.op), detail(node.detail), type(node.hasValue() ? node.type : nullptr), payload(node.payload) {
    if (op == Op::Load || op == Op::Store) {
      detail = 0;
    } else if (has(op, trait::Calls)) {
      detail |= node.call().convention << 2;
      payload = node.call().type;
    }
  }
  bool operator==(const Shape &) const = default;

  Op op;
  uint32_t detail;
  Type *type;
  const void *payload;
};

/// Whether one node can stand for both, given the same operands.
inline bool haveSameShape(const Node &a, const Node &b) {
  if (Shape(a) != Shape(b) || a.operandCount != b.operandCount)
    return false;
  return !has(a.op, trait::Calls) || a.payload == b.payload ||
         a.call().attributes.intersectWith(a.call().type->getContext(), b.call().attributes);
}

/// Finds operations by their key: a shape, with the operands and then the versions of the states that are taken.
/// So two allocations differ in just one thing, the version of the heap that each splits.
class OperationTable {
public:
  void reserve(uint32_t count);

  /// The latest item with this key that is wanted, of the few that are tried. If there is none, `make` gives one to
  /// add.
  uint32_t intern(const Shape &shape, ArrayRef<Value> operands, llvm::function_ref<bool(uint32_t)> isWanted,
                  llvm::function_ref<uint32_t()> make);
  /// The latest item with this key, or `noIndex`.
  uint32_t find(const Shape &shape, ArrayRef<Value> operands) const;

private:
  struct Entry {
    Shape shape;
    uint32_t firstOperand, operandCount, item;
    uint32_t earlier; ///< The entry before with the same hash.
  };

  uint32_t search(uint32_t at, const Shape &shape, ArrayRef<Value> operands,
                  llvm::function_ref<bool(uint32_t)> isWanted) const;

  SmallVector<Entry, 32> entries;
  SmallVector<Value, 64> operandPool;
  llvm::SmallDenseMap<uint32_t, uint32_t, 32> latest;
};

/// Makes `kept`, which stays where it is, claim no more about its value than `other` does.
void intersectClaims(Context &context, Node &kept, const Node &other);

/// The node that can stand, at a new place, for several of the same shape.
Node mergeTwins(const NodeTable &table, ArrayRef<Value> twins);

} // namespace weir
