// What the selectors of the arms taken so far say about values. A fact is a comparison that holds
// from some block on, filed under its left operand.
#pragma once

#include "weir/graph/draft.h"

#include <llvm/IR/ConstantRange.h>

namespace weir {

class Builder;

class Facts {
public:
  explicit Facts(Builder &builder) : builder(builder) {}

  /// The open block is reached only through this arm of the node that ended its predecessor.
  void enterArm(Value gamma, uint32_t arm);
  /// Notes that a condition has this value from the open block on.
  void assume(Value condition, bool holds, unsigned depth = 0);

  /// The constant that a value is known to be here, or else the value.
  Value refine(Value value) const {
    return latest.covers(value) && latest[value] != noIndex ? findConstant(value) : value;
  }
  /// The result of comparing two scalars here, if the facts or their definitions give it.
  std::optional<bool> decide(Predicate predicate, Value a, Value b) const;
  /// The values that a scalar integer may have here.
  llvm::ConstantRange rangeAt(Value value) const;

private:
  struct Fact {
    BlockId block;
    Predicate predicate;
    Value other;
    uint32_t earlier;
  };

  void add(Value value, Predicate predicate, Value other);
  Value findConstant(Value value) const;
  /// Visits the facts about a value that hold here, until `visit` returns true.
  template <typename Visit> void forEach(Value value, Visit visit) const;

  Builder &builder;
  SmallVector<Fact, 16> facts;
  NodeMap<uint32_t> latest;
};

} // namespace weir
