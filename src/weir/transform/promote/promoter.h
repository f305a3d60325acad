// SSA construction, as part of a sweep. Each piece of the plan becomes a variable, and each access to it a read or an
// assignment. An access that chooses among a few places selects; one that may go elsewhere branches.
//
// An object that the plan only hopes for keeps a slot in the draft, whose address is an expression like any other. An
// access is promoted if its address folds to that slot and an offset. Should the address reach anything else that runs,
// the hope is refuted, and the draft is wrong.
#pragma once

#include "weir/transform/promote/homes.h"
#include "weir/transform/scalar/simplify.h"

namespace weir {

class Promoter : public Simplifier {
public:
  /// With no plan given, it promotes nothing.
  Promoter(const Graph &source, Builder &builder, const PromotionPlan *given);

  /// After the sweep: the objects whose hopes were refuted.
  SmallVector<Value, 4> findRefuted() const;

protected:
  void visit(Value id) override;
  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override;

  bool isPromoted(Value pointer) const { return plan != nullptr && plan->positionOf(pointer).has_value(); }
  /// The sweep that follows sees more.
  bool mayThread() const override { return false; }

private:
  bool promoteNode(Value id);
  bool promoteAccess(Value id);
  void promoteChosen(Value id, const ChosenAccess &choice);
  Value accessOneOf(Value id, ArrayRef<ChosenAccess::Place> places, ArrayRef<Value> conditions);
  bool promoteCall(Value id);
  /// Where a pointer of the draft points, if that is in an object that is hoped for.
  std::optional<Position> resolve(Value pointer) const;

  const PromotionPlan *plan;
  std::optional<Homes> homes;
  /// The object of each slot that stands in for one.
  llvm::SmallDenseMap<Value, uint32_t, 4> standIns;
};

} // namespace weir
