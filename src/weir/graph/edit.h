// A list of changes to a graph, for passes that delete, replace, move or add nodes but leave control alone. Finishing
// it copies the nodes once, and finds neither control flow nor ports again. Only if a change calls for that is the
// graph sealed anew: a label was added, a value left its scope, or a gamma or theta has nothing left to do.
//
// Nodes that lose their last use go, and debug records follow by themselves.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

class Edit : private NodeTable {
public:
  explicit Edit(const Graph &source) : NodeTable(source.context(), source.function()), source(source) {}

  /// A place for nodes. Several keep the order in which they were put there.
  struct Point {
    Value node;
    bool isStart;
  };
  /// For a theta, that is before the loop.
  static Point before(Value node) { return {node, false}; }
  static Point startOf(Value label) { return {label, true}; }

  /// Its value must have no use left.
  void remove(Value id);
  void replace(Value id, Value with);
  void move(Value id, Point to);
  /// Gives a node other flags, metadata and the like.
  void change(Value id, const Node &changed);
  void setOperand(Value user, unsigned position, Value value);

  Value add(Point at, const Node &node, ArrayRef<Value> operands);
  /// It has one operand for each way into the label.
  Value addPort(Value label, Type *type, ArrayRef<Value> operands);

  /// A new label, to which runs go in place of their ends. These must be in order.
  Value divert(ArrayRef<Value> ends);
  /// Ends such a label's run as the diverted ones did. For an exit, the operands are what it passes.
  void endDiverted(Value label, const Node &end, ArrayRef<Value> operands);

  bool isEmpty() const { return size() == 0; }
  Graph finish();

private:
  class Copier;
  class Resealer;

  /// What has become of a node of the source, or was put around it.
  struct Fate {
    Value replacement;
    bool isRemoved = false, isMoved = false, hasNeighbours = false;
  };
  struct Neighbours {
    SmallVector<Value, 2> ports, atStart, before;
  };
  struct Diversion {
    Value label, end;
    SmallVector<Value, 4> ends;
  };

  Fate &fateOf(Value id);
  Neighbours &neighboursOf(Value id);
  Value resolve(Value value) const;
  void resolveOperands();
  SmallVector<Value, 0> schedule() const;

  const Graph &source;
  NodeMap<Fate> fates;
  llvm::DenseMap<Value, Neighbours> neighbours;
  SmallVector<Diversion, 0> diversions;
  bool hasReplacements = false;
};

} // namespace weir
