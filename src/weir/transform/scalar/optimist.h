// The builder as an abstract interpreter (Lemerre, "SSA Translation Is an Abstract Interpretation"; Click
// and Cooper, "Combining Analyses, Combining Optimizations"). A loop is built under the best assumptions
// about its ports, so that every rule of the builder works with them, and each repeat checks them. If one
// fails it is weakened and the loop is built again. The attempt that holds is the result.
//
//     its input: one whole expression        the values so far       relations that hold at the entry
//                   |                               |                              |
//     bundled with the ports that agree      widened to thresholds      those that every repeat keeps
//                   |                               |                              |
//                unknown                           any                            none
//
// The pieces of the slots that are being promoted are ports like the others. Memory is assumed to keep what it held
// before the loop, if only a test of it leads to a write.
//
// Merges need no assumptions: only arms that are reached jump to them. Assumptions only weaken, and an
// inner loop keeps its own across attempts of an outer one. Past a budget, all loops are built without any.
#pragma once

#include "weir/analysis/widening.h"
#include "weir/transform/promote/promoter.h"
#include "weir/transform/scalar/relations.h"

namespace weir {

class Optimist : public Promoter {
public:
  Optimist(const Graph &source, Builder &builder, const PromotionPlan *plan = nullptr);

protected:
  void visit(Value node) override;
  void visitLabel(Value label) override;
  Value mapPassed(Value port, Value value) override;
  bool mayThread() const override { return open.empty(); }

private:
  struct Port {
    bool isInvariant = true, isBesideCounter = false;
    uint32_t bundle = 0, patience = 0;
    std::optional<Growing> growing = {};
    std::optional<ValueSet> proved = {}; ///< By the analysis of loops, whatever is assumed.

    Value input = {}, value = {};
  };
  struct Assumptions {
    SmallVector<Port, 4> ports;
    LoopRelations relations;
    SmallVector<int64_t, 0> thresholds;
    MemoryModel::InLoop memory = MemoryModel::InLoop::Written;

    llvm::SmallDenseMap<int64_t, uint32_t, 2> bundleOfStride;
    uint32_t bundles = 1;
    bool hasFailed = false, isMisled = false;
  };

  Port firstGuessFor(Value id, bool isOfInterest, Assumptions &loop) const;
  Assumptions &assumptionsOf(Value theta);
  void attempt(Value theta);
  /// What is passed to the source's ports; the eager variables follow.
  void check(Value theta, Assumptions &loop, SmallVector<Value, 8> passed, bool isEntry);
  void checkRelations(Value theta, Assumptions &loop, ArrayRef<Value> passed);
  void assumeRelations(Assumptions &loop);

  llvm::DenseMap<Value, Assumptions> assumed;
  SmallVector<Value, 8> open;

  bool hasGivenUp = false;
};

} // namespace weir
