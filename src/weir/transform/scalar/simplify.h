// The builder's clean-up, plus the rules that need to see the source ahead of the sweep:
//  - an exit to a short run whose gamma it decides gets its own copy of the run (threading);
//  - a gamma whose arms are a few harmless nodes becomes selects;
//  - two bounds that a loop's start tests become one;
//  - an invoke whose clean-up only resumes becomes a call.
#pragma once

#include "weir/analysis/pointers.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {

class Simplifier : public Rewriter {
public:
  using Rewriter::Rewriter;

  /// Replaces a lambda's graph, which must be the source, by its copy.
  Progress run(Symbol &lambda);

  /// Also threads an exit on into a repeat, which gives the loop another back edge, and through any number of labels.
  bool threadsFar = false;

protected:
  void visit(Value node) override;
  /// Threading hides values behind variables until the next sweep.
  virtual bool mayThread() const { return true; }

  const Builder::Unwind *unwindOf(Value site, Builder::Unwind &storage) override;

private:
  class Known;

  bool thread(Value exit);
  Value threadOnce(Value exit);
  bool decidesGamma(Value exit) const;
  bool flatten(Value gamma);
  bool fuseLoopTests(Value first);
  bool onlyResumes(Value invoke) const;
};

} // namespace weir
