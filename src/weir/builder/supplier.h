#pragma once

#include "weir/builder/rewriter.h"

namespace weir {

/// A rewriter for passes that replace a node by a value which each path supplies before it gets there.
class Supplier : public Rewriter {
public:
  Supplier(const Graph &source, Builder &builder, const llvm::DenseSet<Value> &supplied)
      : Rewriter(source, builder), supplied(supplied) {}

protected:
  /// Called at the end of each run, to `supply` what is due there.
  virtual void supplyAt(Value end) = 0;
  void supply(Value node, Value value) { builder.draft.assign(variableOf(node), value); }

  void visitLabel(Value label) override {
    if (source.is(label, Op::Theta) && builder.isReachable())
      supplyAt(label);
    Rewriter::visitLabel(label);
  }

  void visit(Value id) override {
    if (has(source[id].op, trait::Gamma | trait::End))
      supplyAt(id);
    supplied.contains(id) ? define(id, builder.draft.read(variableOf(id))) : Rewriter::visit(id);
  }

private:
  Variable variableOf(Value node) { return variableFor(node, source[node].type); }

  const llvm::DenseSet<Value> &supplied;
};

} // namespace weir
