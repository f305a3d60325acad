// Which objects each pointer of a function may point into: an inclusion-based analysis after Andersen,
// blind to order and to fields. It is sound for an incomplete program: one object stands for all that is
// external, and it takes in every object whose address escapes.
#pragma once

#include "weir/analysis/tags.h"
#include "weir/graph/graph.h"

#include <llvm/ADT/SetVector.h>

namespace weir {

class PointsTo {
public:
  /// A set of objects, as bits. Allocations past the last bit count as external.
  using Set = uint64_t;
  static constexpr Set external = 1;
  /// All constant globals that hold no pointers, or only pointers to their like.
  static constexpr Set constant = 2;

  PointsTo(const Graph &graph, TagRules &tags);

  Set operator[](Value pointer) const;
  /// The allocations, by their bit less two.
  ArrayRef<Value> objects() const { return allocations; }
  static Set bitOf(size_t object) { return Set(4) << object; }

  bool isPrivate(Value pointer) const { return ((*this)[pointer] & escaped) == 0; }
  bool isConstant(Value pointer) const { return (*this)[pointer] == constant; }
  bool areDisjoint(Value a, Value b) const { return ((*this)[a] & (*this)[b]) == 0 && (isPrivate(a) || isPrivate(b)); }

  Set escaped = external | constant;

private:
  void visit(Value id);
  void visitCall(Value id);
  Set contentsOf(Set objects) const;
  void putInto(Set objects, Set pointers);
  void include(Set &set, Set more) {
    changed |= (more & ~set) != 0;
    set |= more;
  }

  const Graph &graph;
  TagRules &tags;
  /// The tags of all that may store a pointer to an allocation.
  llvm::SmallSetVector<const Attachments *, 4> pointerWriters;
  NodeMap<Set> sets;
  SmallVector<Value, 8> allocations;
  std::array<Set, 64> contents = {};
  mutable llvm::SmallDenseMap<Value, bool, 8> isDeeplyConstant;
  bool changed = false;
};

} // namespace weir
