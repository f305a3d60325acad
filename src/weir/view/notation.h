// How values and nodes are written. The text form, DOT, JSON and the page all use these words.
#pragma once

#include "weir/graph/graph.h"

#include <llvm/IR/ModuleSlotTracker.h>

namespace weir {

const char *nameOf(State state);
/// The symbol's own name, or `@N` if it has none.
std::string nameOf(const llvm::GlobalValue &global);
/// What a node's guard claims, such as `readable 4 align 4`.
std::string claimOf(const Graph &graph, Value id);
/// The values that a node takes: for an exit what it passes, and for a label none.
SmallVector<Value, 8> inputsOf(const Graph &graph, Value id);

/// All that it returns is ASCII without control characters.
class Notation {
public:
  Notation(const Graph &graph, llvm::ModuleSlotTracker &names) : graph(graph), names(names) {}

  std::string value(Value value);
  std::string type(Type *type);
  /// A node without its states and guard, and a label without its outputs.
  std::string node(Value id);
  std::string outputs(Value label);
  std::string states(Value id);

private:
  std::string take();
  void printValue(Value value);
  void printType(Type *type);
  void printList(ArrayRef<Value> values);
  void printOutput(Value port);
  void printExit(Value exit);
  void printOperation(Value id);
  void printDetail(const Node &node);
  void printStates(Value id);

  const Graph &graph;
  llvm::ModuleSlotTracker &names;
  std::string text;
  llvm::raw_string_ostream out{text};
};

} // namespace weir
