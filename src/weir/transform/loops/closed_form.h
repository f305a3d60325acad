#pragma once

#include "weir/analysis/loops.h"
#include "weir/builder/rewriter.h"

namespace weir {

/// Builds expressions about a theta just before it.
class ClosedFormRewriter : public Rewriter {
protected:
  ClosedFormRewriter(const Graph &source, Builder &builder)
      : Rewriter(source, builder), loops(source.analysis<Loops>()) {}

  /// What a value that has a closed form is in an iteration. Without one, in the first.
  Value valueIn(Value theta, Value value, Value iteration = {});
  /// How often a test passes before it fails, as an unsigned number of a type that is wide enough for all of the tests.
  SmallVector<Value, 1> countPasses(Value theta, ArrayRef<ExitTest> tests);
  Value lesserOf(Value a, Value b);
  /// An integer or a pointer plus a distance.
  Value advance(Value value, Value distance);

  const Loops &loops;

private:
  Value portIn(Value theta, Value port, Value iteration, bool isStepTaken);
  Value expand(Value theta, const InvariantSum &sum, Type *type, bool isStepTaken);
  Value countPasses(Value theta, const ExitTest &test);
};

} // namespace weir
