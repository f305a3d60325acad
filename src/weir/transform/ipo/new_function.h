// Functions that passes make from the code of others.
#pragma once

#include "weir/builder/rewriter.h"
#include "weir/graph/program.h"
#include "weir/transform/inline/relocate.h"

namespace weir {

/// Adds an internal function, with no graph yet, that is named after `model` and unwinds as that does.
Symbol &addFunctionLike(Program &program, const llvm::Function &model, llvm::StringRef suffix, llvm::FunctionType *type,
                        llvm::AttributeList attributes);

/// Line 0 of a function, if it has debug information.
llvm::DILocation *nowhereIn(const llvm::Function &function);

/// A plain call of a function, with its attributes for parameters and result.
Node callOf(Context &context, llvm::Function &callee, llvm::DILocation *location);

/// Corrects a function's attributes now that it reaches a global itself, where it used an argument; or the reverse.
void forgetWhichMemory(llvm::Function &function);

/// Copies a graph into a new function. To a debugger, the original is inlined there.
class FunctionCloner : public Rewriter {
public:
  FunctionCloner(const Graph &source, Builder &builder)
      : Rewriter(source, builder),
        relocator(builder.draft, {.op = Op::Call, .location = nowhereIn(builder.draft.function())}, source.function()) {
  }

protected:
  Node adapt(Value id) override {
    Node node = source[id];
    relocator.relocate(node);
    return node;
  }
  void visit(Value id) override {
    if (relocator.keeps(source, id))
      Rewriter::visit(id);
  }

private:
  Relocator relocator;
};

} // namespace weir
