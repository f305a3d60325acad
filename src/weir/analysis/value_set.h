// What is known of a scalar integer that is not poison: the product of four small lattices.
#pragma once

#include "weir/graph/node.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/KnownBits.h>

namespace weir {

class ValueSet {
public:
  explicit ValueSet(const APInt &value);
  explicit ValueSet(const llvm::ConstantRange &range) : range(range), bits(range.getBitWidth()) {}
  static ValueSet full(unsigned width) { return ValueSet(llvm::ConstantRange::getFull(width)); }
  static ValueSet none(unsigned width) { return ValueSet(llvm::ConstantRange::getEmpty(width)); }

  /// The results of a binary operation, and of a truncation or extension.
  static ValueSet apply(Op op, uint8_t flags, const ValueSet &a, const ValueSet &b);
  ValueSet convert(Op op, unsigned width) const;
  ValueSet join(const ValueSet &other) const;
  void meet(const ValueSet &other);
  /// Keeps the values that compare so with some value of `other`.
  void narrow(Predicate predicate, const ValueSet &other);

  bool isEmpty() const { return range.isEmptySet(); }
  bool contains(const APInt &value) const;
  bool contains(const ValueSet &other) const;
  std::optional<bool> compare(Predicate predicate, const ValueSet &other) const;
  /// All values, if there are at most `limit`.
  std::optional<SmallVector<APInt, 8>> enumerate(unsigned limit) const;

  llvm::ConstantRange range;
  llvm::KnownBits bits;
  /// Bit `i` is clear if the value cannot be `i`. Selectors and states are nearly always this small.
  uint64_t smallValues = ~uint64_t(0);
  bool hasOneBitAtMost = false;

private:
  void tighten();
};

} // namespace weir
