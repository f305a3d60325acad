// Numbers a graph's operations by their keys, from the operands up. The numbers say nothing of where a node is or of
// the order of independent ones: twins in two arms get one number, and so do two allocations that split one version.
#pragma once

#include "weir/analysis/memory.h"
#include "weir/analysis/operation.h"

namespace weir {

class Numbering {
public:
  Numbering(const Graph &graph, const Memory &memory);

  /// A node's operands, and then the versions that it takes, each as `rename` gives it. A load's version is left out:
  /// whether two loads see the same bytes is for the analysis of memory to say.
  SmallVector<Value, 8> keyOf(Value id, llvm::function_ref<Value(Value)> rename) const;

  /// The sets of several nodes with one number. Each is in order, and after those of its operands.
  ArrayRef<SmallVector<Value, 2>> twins() const { return classes; }

  /// The nodes that have the number which an operation without state would have on these operands.
  ArrayRef<Value> find(const Node &node, ArrayRef<Value> operands) const;

private:
  /// A node's number is the first node that has it.
  Value numberOf(Value value) const { return value.isNode() && numbers[value] ? numbers[value] : value; }

  const Graph &graph;
  const Memory &memory;
  OperationTable table;
  NodeMap<Value> numbers;
  llvm::DenseMap<Value, uint32_t> classOf;
  SmallVector<SmallVector<Value, 2>, 0> classes;
};

} // namespace weir
