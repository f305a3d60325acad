// Copies a graph through the builder, node by node. A pass overrides what it does differently.
#pragma once

#include "weir/builder/builder.h"

namespace weir {

class Rewriter {
public:
  Rewriter(const Graph &source, Builder &builder);
  Rewriter(const Rewriter &) = delete;
  Rewriter &operator=(const Rewriter &) = delete;
  virtual ~Rewriter() = default;

  /// Copies the whole source as the builder's function, and seals it.
  Graph rewrite();
  /// The same without sealing.
  void copyAll();
  /// Copies the whole source at the builder's position, with these values for its parameters.
  void copy(ArrayRef<Value> arguments);

protected:
  /// Visits all nodes that can run, in order.
  virtual void sweep();
  void sweepOver(NodeRange nodes);
  /// Called for each node other than a label or a port.
  virtual void visit(Value node);
  /// Called for each label. Afterwards the builder is reachable if the label is.
  virtual void visitLabel(Value label);
  /// The node to add for one of the source.
  virtual Node adapt(Value node) { return source[node]; }
  /// What to pass to a port for one of its operands.
  virtual Value mapPassed(Value /*port*/, Value value) { return map(value); }
  /// Adds a call, or an invoke's call, and goes on after it.
  virtual Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind);
  /// Where an exception goes from a call or an invoke. May fill in `storage` and point to it.
  virtual const Builder::Unwind *unwindOf(Value site, Builder::Unwind &storage);

  /// What a value of the source is at the builder's position.
  Value map(Value value);
  /// The same if that needs no new node; else nothing.
  Value peek(Value value) const;
  SmallVector<Value, 8> mapOperands(Value node);
  SmallVector<Value, 8> mapPayload(Value exit) { return mapColumn(source.targetOf(exit), source[exit].detail); }
  SmallVector<Value, 8> mapInputs(Value theta) { return mapColumn(theta, 0); }
  /// A pointer with an address whose base and index are values of the source.
  Value pointerTo(LinearAddress address);
  void define(Value node, Value value);
  /// Has one operand of a node or port mapped to another value.
  void replaceOperand(Value user, unsigned position, Value with) { replacedOperands[{user, position}] = with; }
  /// A variable of the pass's own for a node of the source. It starts as poison.
  Variable variableFor(Value node, Type *type);
  Label labelOf(Value label);
  /// Starts a theta's loop, with these values for its ports.
  void enterTheta(Value theta, ArrayRef<Value> inputs);
  /// Visits what follows a theta's ports in its body, apart from the sweep.
  void sweepBody(Value theta);
  /// Copies one iteration of a theta here, with these values for its ports. Goes on where it repeats, with the next.
  void copyIteration(Value theta, SmallVectorImpl<Value> &passed);
  /// Closes the loop whose body ends at a label, if that is still to do.
  void closeLoopBefore(Value label);
  void setLabel(Value label, Label stands) { labels[label] = uint32_t(stands); }
  /// Drops the label that stands for one of the source, once a pass has dealt with it in its own way.
  void forgetLabel(Value label) { labels[label] = noIndex; }
  /// The same for all labels among some nodes, so that these can be copied again.
  void forgetLabels(NodeRange nodes);

  /// Lets a label's ports and straight run be defined on several paths. A later use gets the latest that ran.
  /// The `postponed` nodes, which are in order, are left to the caller to visit after the copies.
  void allowCopies(Value label, ArrayRef<Value> postponed = {});
  /// Copies a label's straight run here, with these values for its ports. The last node is left to the caller.
  void copyRun(Value label, ArrayRef<Value> passed, ArrayRef<Value> postponed = {});
  /// Makes later uses of the run's values ask which copy ran last, even where this one is certain to have run.
  void forgetCopy(Value label);

  const Graph &source;
  Builder &builder;
  /// The node being visited. A pass that moves it makes the sweep go on after the new place.
  Value cursor;

private:
  struct Copies {
    std::optional<Variable> variable; ///< For a value that is used after its run.
    BlockId block = noIndex;          ///< Where `values` has it from.
  };

  Value replacementOf(Value user, unsigned position) const {
    return replacedOperands.empty() ? Value() : replacedOperands.lookup({user, position});
  }
  SmallVector<Value, 8> mapColumn(Value label, unsigned column);
  void visitDebug(Value node);
  void visitCall(Value node);
  void visitGamma(Value gamma);

  NodeMap<Value> values;
  NodeMap<uint32_t> labels;
  llvm::DenseMap<Value, Copies> copies;
  NodeMap<Value> lastUse;
  llvm::DenseMap<Value, Variable> variables;
  llvm::DenseMap<std::pair<Value, unsigned>, Value> replacedOperands;
};

} // namespace weir
