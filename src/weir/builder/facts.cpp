#include "weir/builder/facts.h"

#include "weir/analysis/bits.h"
#include "weir/builder/builder.h"
#include "weir/builder/linear.h"
#include "weir/graph/call.h"

#include <llvm/IR/IntrinsicInst.h>

namespace weir {

using llvm::CmpInst;
namespace Intrinsic = llvm::Intrinsic;

/// How many of a value's latest facts a query reads, and how deep a condition is taken apart.
static constexpr unsigned maxFacts = 12;
static constexpr unsigned maxDepth = 4;

void Facts::add(Value value, Predicate predicate, Value other, bool isAssumed) {
  if (!value.isNode())
    return;
  uint32_t earlier = std::exchange(latest.cover(value, noIndex), facts.size());
  facts.push_back({builder.draft.current(), value, predicate, other, isAssumed, earlier});
}

void Facts::relate(Value a, Predicate predicate, Value b, bool isAssumed) {
  add(a, predicate, b, isAssumed);
  add(b, CmpInst::getSwappedPredicate(predicate), a, isAssumed);
}

/// What a comparison says of the values that its sides are made from.
void Facts::relateParts(Value a, Predicate predicate, Value b) {
  const Draft &draft = builder.draft;
  // A test of a range, in the form `x + c < d`.
  if (const APInt *bound = draft.integer(b),
      *shift = draft.is(a, Op::Add) ? draft.integer(draft.operand(a, 1)) : nullptr;
      bound && shift && !CmpInst::isEquality(predicate)) {
    llvm::ConstantRange range = llvm::ConstantRange::makeExactICmpRegion(predicate, *bound).subtract(*shift);
    if (range.isEmptySet() || range.isSignWrappedSet())
      return;
    add(draft.operand(a, 0), CmpInst::ICMP_SGE, builder.context().integer(range.getSignedMin()));
    add(draft.operand(a, 0), CmpInst::ICMP_SLE, builder.context().integer(range.getSignedMax()));
    return;
  }
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)) {
    std::swap(a, b);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (CmpInst::isEquality(predicate) || a.isConstant() || b.isConstant())
    return;
  // What lies below a sum is filed under its start too, where a proof looks for it.
  bool isSigned = CmpInst::isSigned(predicate);
  const APInt *step = draft[a].operandCount == 2 ? draft.integer(draft.operand(a, 1)) : nullptr;
  bool grows = draft.is(a, Op::Add) ? (draft[a].flags & (isSigned ? flag::NSW : flag::NUW)) != 0
                                    : draft.is(a, Op::Gep) && !isSigned && draft[a].elementType()->isIntegerTy(8) &&
                                          llvm::GEPNoWrapFlags::fromRaw(draft[a].flags).hasNoUnsignedSignedWrap();
  if (grows && step && step->isStrictlyPositive())
    relate(draft.operand(a, 0), CmpInst::getStrictPredicate(predicate), b);
}

void Facts::execute(Value id) {
  const Draft &draft = builder.draft;
  const Node &node = draft[id];
  if (node.op == Op::Call && CallView(draft, id).intrinsic() == llvm::Intrinsic::assume)
    return assume(draft.operand(id, 0), true);
  if (effort == Effort::Shallow)
    return;
  if (Intrinsic::ID extreme = node.op == Op::Call && node.type->isIntegerTy() ? CallView(draft, id).intrinsic() : 0;
      llvm::is_contained<Intrinsic::ID>({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax}, extreme))
    for (Value argument : CallView(draft, id).arguments())
      add(id, CmpInst::getNonStrictPredicate(llvm::MinMaxIntrinsic::getPredicate(extreme)), argument);
  Value nonZero;
  if (has(node.op, trait::Binary) && has(node.op, trait::Traps) && node.type->isIntegerTy())
    nonZero = draft.operand(id, 1);
  else if ((node.op == Op::Load || node.op == Op::Store) &&
           !llvm::NullPointerIsDefined(&draft.function(),
                                       draft.typeOf(draft.operands(id).back())->getPointerAddressSpace()))
    nonZero = draft.operands(id).back();
  if (draft.is(nonZero, Op::Gep) && llvm::GEPNoWrapFlags::fromRaw(draft[nonZero].flags).isInBounds())
    nonZero = draft.operand(nonZero, 0);
  if (!nonZero.isNode())
    return;
  Value zero = builder.context().zero(draft.typeOf(nonZero));
  bool isKnown = false;
  forEach(nonZero, [&](const Fact &fact) { return isKnown = fact.other == zero; });
  if (!isKnown)
    add(nonZero, CmpInst::ICMP_NE, zero);
}

void Facts::enterArm(Value gamma, uint32_t arm) {
  const Draft &draft = builder.draft;
  if (draft.is(gamma, Op::If))
    return assume(draft.operand(gamma, 0), arm == 0);
  if (!draft.is(gamma, Op::Switch) || arm == 0)
    return;
  if (std::optional<ValueSet> values = valuesSelecting(draft, gamma, arm); values && values->range.isSingleElement())
    add(draft.operand(gamma, 0), CmpInst::ICMP_EQ, builder.context().integer(*values->range.getSingleElement()));
}

void Facts::assume(Value condition, bool holds, unsigned depth) {
  const Draft &draft = builder.draft;
  if (!condition.isNode() || depth > maxDepth)
    return;
  add(condition, CmpInst::ICMP_EQ, builder.context().boolean(holds));
  const Node &node = draft[condition];
  ArrayRef<Value> in = draft.operands(condition);
  if (node.op == Op::ICmp) {
    Predicate predicate = holds ? node.predicate() : CmpInst::getInversePredicate(node.predicate());
    relate(in[0], predicate, in[1]);
    if (effort != Effort::Shallow)
      relateParts(in[0], predicate, in[1]);
  } else if (node.op == Op::Freeze) {
    // If it is frozen because it is undefined, so is the one value that it speaks of.
    if (draft.is(in[0], Op::ICmp) && draft[in[0]].flags == 0 && draft.integer(draft.operand(in[0], 1)))
      assume(in[0], holds, depth + 1);
  } else if (node.op == (holds ? Op::And : Op::Or)) {
    assume(in[0], holds, depth + 1);
    assume(in[1], holds, depth + 1);
  } else if (node.op == Op::Select && in[holds ? 2 : 1] == builder.context().boolean(!holds)) {
    assume(in[0], holds, depth + 1);
    assume(in[holds ? 1 : 2], holds, depth + 1);
  } else if (node.op == Op::Xor && draft.integer(in[1])) {
    assume(in[0], holds == draft.integer(in[1])->isZero(), depth + 1);
  }
}

void Facts::forEach(Value value, llvm::function_ref<bool(Fact)> visit) const {
  auto holds = [&](BlockId block) {
    return builder.hasRun(block) ||
           llvm::any_of(viewpoints, [&](BlockId viewpoint) { return builder.dominates(block, viewpoint); });
  };
  uint32_t at = latest.covers(value) ? latest[value] : noIndex;
  for (unsigned read = 0; at != noIndex && read < maxFacts; at = facts[at].earlier, ++read)
    if (holds(facts[at].block) && visit(facts[at]))
      return;
}

Value Facts::findConstant(Value value) const {
  const Draft &draft = builder.draft;
  Value found = value;
  forEach(value, [&](const Fact &fact) {
    // Equal pointers may differ in provenance; null has none to lose where it cannot be accessed.
    if (fact.predicate == CmpInst::ICMP_EQ &&
        (draft.integer(fact.other) ||
         (draft.isZero(fact.other) &&
          !llvm::NullPointerIsDefined(&draft.function(), draft.typeOf(value)->getPointerAddressSpace()))))
      found = fact.other;
    return found != value;
  });
  return found;
}

bool Facts::excludes(Value value, const APInt &constant) const {
  bool isExcluded = false;
  forEach(value, [&](const Fact &fact) {
    const APInt *bound = builder.draft.integer(fact.other);
    return isExcluded = bound && !llvm::ICmpInst::compare(constant, *bound, fact.predicate);
  });
  return isExcluded;
}

std::optional<bool> Facts::lookUp(Predicate predicate, Value a, Value b) const {
  if (a == b)
    return CmpInst::isTrueWhenEqual(predicate);
  std::optional<bool> result;
  forEach(a, [&](const Fact &fact) {
    if (fact.other == b)
      result = fact.predicate == predicate ? true : llvm::ICmpInst::isImpliedByMatchingCmp(fact.predicate, predicate);
    return result.has_value();
  });
  return result;
}

void Facts::noteSelector(Value selector) {
  if (effort == Effort::Shallow)
    return;
  selectors[selector] = builder.draft.current();
  if (builder.draft.is(selector, Op::ICmp))
    for (Value operand : builder.draft.operands(selector))
      compared[operand] = builder.draft.current();
}

void Facts::noteNeverPoison(Value value) { compared[value] = builder.draft.current(); }

bool Facts::isNever(Flaw flaw, Value value, unsigned depth) const {
  const Draft &draft = builder.draft;
  if (value.isConstant())
    return draft.constant<llvm::ConstantData>(value) && !draft.constant<llvm::UndefValue>(value);
  auto hasPassed = [&](const auto &branches) {
    auto branch = branches.find(value);
    return branch != branches.end() && builder.hasRun(branch->second);
  };
  if (hasPassed(selectors) || (flaw == Flaw::Poison && hasPassed(compared)))
    return true;
  const Node &node = draft[value];
  switch (node.op) {
  case Op::Freeze:
  case Op::Slot:
    return true;
  case Op::Parameter:
    return draft.function().getArg(node.detail)->hasAttribute(llvm::Attribute::NoUndef);
  case Op::Call:
    return CallView(draft, value).resultHas(llvm::Attribute::NoUndef);
  case Op::ICmp:
  case Op::Select:
  case Op::ZExt:
  case Op::SExt:
  case Op::Trunc:
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return node.flags == 0 && depth < maxDepth &&
           llvm::all_of(draft.operands(value), [&](Value operand) { return isNever(flaw, operand, depth + 1); });
  default:
    return false;
  }
}

Value Facts::chosenHere(Value value) {
  const Draft &draft = builder.draft;
  auto choice = builder.choiceOf(value);
  if (!choice || draft.typeOf((*choice)[0])->isVectorTy())
    return value;
  Value condition = refine((*choice)[0]);
  std::optional<bool> holds = draft.integer(condition) ? std::optional(!draft.isZero(condition)) : std::nullopt;
  if (draft.is(condition, Op::ICmp) && draft.integer(draft.operand(condition, 1)))
    holds = decide(draft[condition].predicate(), draft.operand(condition, 0), draft.operand(condition, 1));
  return holds ? (*choice)[*holds ? 1 : 2] : value;
}

/// Whether every edge that may have led to a merge passes a pointer that is not null there.
bool Facts::isNonNullPort(Value port) {
  constexpr unsigned maxEdges = 4;
  const Draft &draft = builder.draft;
  if (effort == Effort::Shallow || !draft.is(port, Op::Port) || draft[port].operandCount - 1 >= maxEdges ||
      !builder.sourceOf(port, 0))
    return false;
  return llvm::all_of(llvm::enumerate(draft.operands(port)), [&](auto edge) {
    if (!builder.mayHaveArrived(draft[port].detail, edge.index()))
      return true;
    Viewpoint from(*this, *builder.sourceOf(port, edge.index()));
    return isNonNull(draft, edge.value()) ||
           lookUp(CmpInst::ICMP_NE, edge.value(), builder.context().zero(draft[port].type)).value_or(false);
  });
}

/// Whether a fact orders a value, or one that it is a step from, against another that is no constant.
bool Facts::isOrdered(Value value) const {
  const Draft &draft = builder.draft;
  bool isFound = false;
  for (unsigned depth = 0; depth < maxDepth && value.isNode(); ++depth, value = draft.operand(value, 0)) {
    forEach(value,
            [&](const Fact &fact) { return isFound = fact.other.isNode() && fact.predicate != CmpInst::ICMP_NE; });
    if (isFound || !llvm::is_contained({Op::Add, Op::Sub, Op::Gep, Op::SExt, Op::ZExt}, draft[value].op))
      break;
  }
  return isFound;
}

std::optional<bool> Facts::decide(Predicate predicate, Value a, Value b) {
  const Draft &draft = builder.draft;
  std::optional<bool> result = lookUp(predicate, a, b);
  if (!result && effort != Effort::Shallow && !b.isConstant())
    if (Value x = chosenHere(a), y = chosenHere(b); x != a || y != b)
      result = lookUp(predicate, x, y);
  if (result)
    return result;
  if (draft.typeOf(a)->isPointerTy()) {
    if (CmpInst::isEquality(predicate) && draft.isZero(b) && (isNonNull(draft, a) || isNonNullPort(a)))
      return predicate == CmpInst::ICMP_NE;
  } else if (draft.integer(b) || effort != Effort::Shallow) {
    if (ValueSet values = valuesAt(a);
        !values.range.isFullSet() || values.smallValues != ~uint64_t(0) || !draft.integer(b))
      result = values.compare(predicate, valuesAt(b));
  }
  bool mayFollow = !result && (effort == Effort::Relational ||
                               (effort == Effort::Deep && b.isNode() && isOrdered(a) && isOrdered(b)));
  return mayFollow ? LinearProver(builder).decide(predicate, a, b) : result;
}

} // namespace weir
