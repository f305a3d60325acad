#include "weir/transform/builder/facts.h"

#include "weir/analysis/bits.h"
#include "weir/transform/builder/builder.h"

namespace weir {

using llvm::CmpInst;
using llvm::ConstantRange;

/// How many of a value's latest facts a query reads, and how deep a condition is taken apart.
static constexpr unsigned maxFacts = 8;
static constexpr unsigned maxDepth = 4;

void Facts::add(Value value, Predicate predicate, Value other) {
  if (!value.isNode())
    return;
  latest.grow(builder.draft.size(), noIndex);
  facts.push_back({builder.draft.current(), predicate, other, latest[value]});
  latest[value] = facts.size() - 1;
}

void Facts::enterArm(Value gamma, uint32_t arm) {
  const Draft &draft = builder.draft;
  if (draft.is(gamma, Op::If))
    return assume(draft.operand(gamma, 0), arm == 0);
  if (!draft.is(gamma, Op::Switch) || arm == 0)
    return;
  // Searching for each arm would make a large switch quadratic.
  ArrayRef<Cases::Case> cases = draft[gamma].cases();
  constexpr size_t maxCasesSearched = 256;
  auto isOurs = [&](const Cases::Case &each) { return each.arm == arm; };
  if (cases.size() <= maxCasesSearched && llvm::count_if(cases, isOurs) == 1)
    add(draft.operand(gamma, 0), CmpInst::ICMP_EQ, builder.context().constant(llvm::find_if(cases, isOurs)->value));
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
    add(in[0], predicate, in[1]);
    add(in[1], CmpInst::getSwappedPredicate(predicate), in[0]);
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

template <typename Visit> void Facts::forEach(Value value, Visit visit) const {
  uint32_t at = latest.covers(value) ? latest[value] : noIndex;
  for (unsigned read = 0; at != noIndex && read < maxFacts; at = facts[at].earlier, ++read)
    if (builder.hasRun(facts[at].block) && visit(facts[at]))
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

ConstantRange Facts::rangeAt(Value value) const {
  ConstantRange range = rangeOf(builder.draft, value);
  forEach(value, [&](const Fact &fact) {
    const APInt *bound = builder.draft.integer(fact.other);
    range = range.intersectWith(ConstantRange::makeAllowedICmpRegion(
        fact.predicate, bound ? ConstantRange(*bound) : ConstantRange::getFull(range.getBitWidth())));
    return false;
  });
  return range;
}

std::optional<bool> Facts::decide(Predicate predicate, Value a, Value b) const {
  const Draft &draft = builder.draft;
  std::optional<bool> result;
  forEach(a, [&](const Fact &fact) {
    if (fact.other == b)
      result = fact.predicate == predicate ? true : llvm::ICmpInst::isImpliedByMatchingCmp(fact.predicate, predicate);
    return result.has_value();
  });
  if (result)
    return result;
  if (draft.typeOf(a)->isPointerTy() && CmpInst::isEquality(predicate) && draft.isZero(b) && isNonNull(draft, a))
    return predicate == CmpInst::ICMP_NE;
  if (const APInt *bound = draft.integer(b)) {
    ConstantRange range = rangeAt(a);
    if (range.isFullSet())
      return std::nullopt;
    if (range.icmp(predicate, *bound))
      return true;
    if (range.icmp(CmpInst::getInversePredicate(predicate), *bound))
      return false;
  }
  return std::nullopt;
}

} // namespace weir
