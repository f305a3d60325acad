#pragma once

#include "weir/graph/address.h"

namespace weir {

/// Whether a value of this type can be taken apart, as the integer that has its bytes.
bool convertsToInteger(const llvm::DataLayout &layout, Type *type);

/// Some bytes of memory.
struct Access : LinearAddress {
  static constexpr uint64_t anywhere = ~uint64_t(0);

  /// With `bytes` of `anywhere`, any part of the object that the pointer is in.
  Access(const NodeTable &table, Value pointer, uint64_t bytes = anywhere, const Attachments *tags = nullptr)
      : LinearAddress(table, pointer), object(table.addressOf(base).base), bytes(bytes), tags(tags) {}

  /// What a load or store touches.
  static Access of(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
    Type *type = node.op == Op::Load ? node.type : table.typeOf(operands[0]);
    return {table, operands.back(), table.storeSize(type).value_or(anywhere), node.attachments};
  }
  static Access of(const NodeTable &table, Value node) { return of(table, table[node], table.operands(node)); }
  /// What a copy or fill touches through its argument 0 or 1.
  static Access ofTransfer(const NodeTable &table, Value call, unsigned argument) {
    const APInt *length = table.integer(table.operand(call, 2));
    return {table, table.operand(call, argument), length && length->isIntN(31) ? length->getZExtValue() : anywhere};
  }

  bool isSized() const { return bytes != anywhere; }
  int64_t end() const { return offset + int64_t(bytes); }
  bool contains(const Access &other) const {
    return hasFormOf(other) && isSized() && other.isSized() && offset <= other.offset && other.end() <= end();
  }
  /// Whether some values of the indices would make two accesses to one base overlap.
  bool mayOverlap(const Access &other) const;

  Value object; ///< What the pointer is derived from, as far back as can be seen.
  uint64_t bytes;
  const Attachments *tags; ///< For type tags and alias scopes.
  /// It is compared with accesses of other iterations of a loop. Its base and index must be invariant there.
  bool crossesIterations = false;
};

} // namespace weir
