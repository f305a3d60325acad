#include "weir/builder/linear.h"

#include <llvm/Support/SaveAndRestore.h>

namespace weir {

using llvm::CmpInst;

static constexpr int stepsPerProof = 48;
static constexpr unsigned maxDepth = 6, maxCases = 4;
/// Factors stay this small, so that no sum overflows 128 bits.
static constexpr unsigned maxFactorBits = 8, maxProductBits = 20;

void LinearProver::Sum::add(Term term, Number factor) {
  auto *known = llvm::partition_point(terms, [&](const auto &each) { return each.first < term; });
  if (known == terms.end() || known->first != term)
    terms.insert(known, {term, factor});
  else if (known->second + factor == 0)
    terms.erase(known);
  else
    known->second += factor;
}

void LinearProver::Sum::add(const Sum &other, Number factor) {
  constant += other.constant * factor;
  for (auto [term, each] : other.terms)
    if (factor != 0)
      add(term, each * factor);
}

bool LinearProver::Sum::mentions(Value value) const {
  return llvm::any_of(terms, [&](const auto &each) { return each.first.first == value; });
}

bool LinearProver::Sum::hasSmallFactors() const {
  constexpr Number limit = Number(1) << maxProductBits;
  return llvm::all_of(terms, [](const auto &each) { return -limit <= each.second && each.second <= limit; });
}

unsigned LinearProver::widthOf(Value value) const { return draft.layout().getTypeSizeInBits(draft.typeOf(value)); }

llvm::ConstantRange LinearProver::rangeOf(Value value) {
  auto *known = llvm::find_if(ranges, [&](const auto &each) { return each.first == value; });
  if (known != ranges.end())
    return known->second;
  llvm::ConstantRange range =
      draft.typeOf(value)->isIntegerTy() ? facts.valuesAt(value).range : llvm::ConstantRange::getFull(widthOf(value));
  return ranges.emplace_back(value, range).second;
}

std::optional<LinearProver::Sum> LinearProver::expandAddress(Value gep, Reading reading, unsigned depth) {
  Sum sum = sumOf(draft.operand(gep, 0), reading, depth + 1);
  bool isLinear = true;
  auto step = [&](Value index, int64_t bytes) {
    isLinear &= !index || (widthOf(index) == widthOf(gep) && llvm::isUIntN(maxFactorBits, bytes));
    if (isLinear && index)
      sum.add(sumOf(index, reading == Reading::Wrapping ? reading : Reading::Signed, depth + 1), bytes);
    else if (isLinear)
      sum.constant += bytes;
  };
  return forEachStep(draft, draft[gep], draft.operands(gep), step) && isLinear ? std::optional(sum) : std::nullopt;
}

/// A sum that a node is, but for wrapping.
std::optional<LinearProver::Sum> LinearProver::expand(Value value, Reading reading, unsigned depth) {
  const Node &node = draft[value];
  ArrayRef<Value> in = draft.operands(value);
  auto of = [&](unsigned i) { return sumOf(in[i], reading, depth + 1); };
  const APInt *constant = has(node.op, trait::Binary) ? draft.integer(in[1]) : nullptr;
  Sum sum;
  switch (node.op) {
  case Op::Add:
  case Op::Sub:
    sum = of(0);
    // Adding -1 is a subtraction, however the operands are read.
    if (constant && node.op == Op::Add && !(reading == Reading::Unsigned && (node.flags & flag::NUW)))
      sum.constant += constant->getSExtValue();
    else
      sum.add(of(1), node.op == Op::Add ? 1 : -1);
    return sum;
  case Op::Mul:
  case Op::Shl:
    if (!constant || constant->isNegative() ||
        !constant->ult(node.op == Op::Mul ? 1U << maxFactorBits : std::min(maxFactorBits, widthOf(value) - 1)))
      return std::nullopt;
    sum.add(of(0), node.op == Op::Mul ? Number(constant->getZExtValue()) : Number(1) << constant->getZExtValue());
    return sum;
  case Op::SExt:
  case Op::ZExt:
    return sumOf(in[0], node.op == Op::SExt || (node.flags & flag::NonNegative) ? Reading::Signed : Reading::Unsigned,
                 depth + 1);
  case Op::Gep:
    return expandAddress(value, reading, depth);
  case Op::Port:
    // What is known of a leader that is poison says nothing of the ports that follow it.
    if (const Facts::Tie *tie = facts.tieOf(value);
        tie && (reading == Reading::Wrapping || facts.isNeverPoison(tie->leader)))
      return sumOf(*tie, value, reading, depth);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

LinearProver::Sum LinearProver::sumOf(const Facts::Tie &tie, Value value, Reading reading, unsigned depth) {
  Reading ofLeader = widthOf(tie.leader) < widthOf(value) ? Reading::Signed : reading;
  Sum sum = sumOf(tie.first, reading, depth + 1);
  sum.add(sumOf(tie.leader, ofLeader, depth + 1), tie.factor);
  sum.add(sumOf(tie.leaderFirst, ofLeader, depth + 1), -tie.factor);
  return sum;
}

static bool cannotWrap(const Node &node, bool isSigned) {
  if (node.op == Op::Gep)
    return !isSigned && llvm::GEPNoWrapFlags::fromRaw(node.flags).hasNoUnsignedSignedWrap();
  if (node.op == Op::SExt || node.op == Op::ZExt)
    return isSigned || node.op == Op::ZExt;
  return node.op != Op::Port && (node.flags & (isSigned ? flag::NSW : flag::NUW)) != 0;
}

bool LinearProver::fits(const Sum &sum, Reading reading, unsigned bits, unsigned depth) {
  Number least = reading == Reading::Signed ? -(Number(1) << (bits - 1)) : 0;
  Sum aboveLeast = sum, belowMost{{}, least + (Number(1) << bits) - 1};
  aboveLeast.constant -= least;
  belowMost.add(sum, -1);
  return isNonNegative(aboveLeast, depth + 1) && isNonNegative(belowMost, depth + 1);
}

LinearProver::Sum LinearProver::sumOf(Value value, Reading reading, unsigned depth) {
  if (const APInt *constant = draft.integer(value))
    return {{}, reading == Reading::Unsigned ? Number(constant->getZExtValue()) : constant->getSExtValue()};
  if (value.isNode() && depth < maxDepth && fuel > 0)
    if (std::optional<Sum> sum = expand(value, reading, depth);
        sum && sum->hasSmallFactors() &&
        (reading == Reading::Wrapping || cannotWrap(draft[value], reading == Reading::Signed) ||
         fits(*sum, reading, widthOf(value), depth)))
      return *sum;
  // What is not negative reads the same both ways, and has one name.
  if (reading == Reading::Unsigned && rangeOf(value).isAllNonNegative())
    return sumOf(value, Reading::Signed, depth + 1);
  return {{{{value, reading}, 1}}};
}

bool LinearProver::holdsByRanges(const Sum &goal) {
  Number least = goal.constant;
  for (auto [term, factor] : goal.terms) {
    llvm::ConstantRange range = rangeOf(term.first);
    if (range.isEmptySet())
      return false;
    if (term.second == Reading::Signed)
      least += factor * (factor > 0 ? range.getSignedMin() : range.getSignedMax()).getSExtValue();
    else
      least += factor * Number((factor > 0 ? range.getUnsignedMin() : range.getUnsignedMax()).getZExtValue());
  }
  return least >= 0;
}

bool LinearProver::holdsByFacts(const Sum &goal, unsigned depth) {
  bool isProved = false;
  for (auto [term, factor] : llvm::reverse(goal.terms)) {
    facts.forEach(term.first, [&, term = term, factor = factor](Facts::Fact fact) {
      bool isGreater = llvm::ICmpInst::isGT(fact.predicate) || llvm::ICmpInst::isGE(fact.predicate);
      bool isEqual = fact.predicate == CmpInst::ICMP_EQ;
      Reading reading = isEqual ? term.second : CmpInst::isSigned(fact.predicate) ? Reading::Signed : Reading::Unsigned;
      if (fact.other.isConstant() || fact.predicate == CmpInst::ICMP_NE || (!isEqual && isGreater != (factor > 0)) ||
          (fact.isAssumed && !goal.mentions(fact.other) && !facts.isNeverPoison(fact.other)) ||
          (reading != term.second && !rangeOf(term.first).isAllNonNegative()))
        return false;
      Sum reduced = goal;
      reduced.add(term, -factor);
      reduced.add(sumOf(fact.other, reading, depth + 1), factor);
      if (CmpInst::isStrictPredicate(fact.predicate))
        reduced.constant += factor > 0 ? factor : -factor;
      return isProved = isNonNegative(reduced, depth + 1);
    });
    if (isProved)
      return true;
  }
  return false;
}

/// Splits the latest select or merge in the goal, together with the others that choose alike.
bool LinearProver::holdsByCases(const Sum &goal, unsigned depth, llvm::function_ref<bool(const Sum &)> holds) {
  auto latest = llvm::find_if(llvm::reverse(goal.terms), [&](const auto &each) {
    Value value = each.first.first;
    return draft.is(value, Op::Select) ||
           (draft.is(value, Op::Port) && draft[value].operandCount - 1 < maxCases && builder.sourceOf(value, 0));
  });
  if (latest == goal.terms.rend())
    return false;
  Value leader = latest->first.first;
  bool isSelect = draft.is(leader, Op::Select);
  for (unsigned column = isSelect ? 1 : 0; column < draft[leader].operandCount; ++column) {
    std::optional<Facts::Supposition> supposition;
    std::optional<Facts::Viewpoint> viewpoint;
    if (isSelect)
      supposition.emplace(facts, draft.operand(leader, 0), column == 1);
    else
      viewpoint.emplace(facts, *builder.sourceOf(leader, column));
    llvm::SaveAndRestore ofThisCase(ranges, {});
    Sum chosen = goal;
    for (auto [term, factor] : goal.terms)
      if (Value value = term.first;
          draft.is(value, draft[leader].op) && (isSelect ? draft.operand(value, 0) == draft.operand(leader, 0)
                                                         : draft[value].detail == draft[leader].detail)) {
        chosen.add(term, -factor);
        chosen.add(sumOf(draft.operand(value, column), term.second, depth), factor);
      }
    if (!holds(chosen))
      return false;
  }
  return true;
}

bool LinearProver::spend() {
  --facts.proofSteps;
  return --fuel >= 0;
}

bool LinearProver::isZero(const Sum &goal, unsigned bits) {
  if (goal.terms.empty())
    return goal.constant % (Number(1) << bits) == 0;
  return spend() && goal.hasSmallFactors() &&
         holdsByCases(goal, 0, [&](const Sum &chosen) { return isZero(chosen, bits); });
}

bool LinearProver::isNonNegative(const Sum &goal, unsigned depth) {
  if (goal.terms.empty())
    return goal.constant >= 0;
  return spend() && goal.hasSmallFactors() &&
         (holdsByRanges(goal) || (depth < maxDepth && holdsByFacts(goal, depth)) ||
          holdsByCases(goal, depth, [&](const Sum &chosen) { return isNonNegative(chosen, depth); }));
}

bool LinearProver::start(Value sample) {
  Type *type = draft.typeOf(sample);
  fuel = stepsPerProof;
  if (facts.proofSteps <= 0)
    return false;
  return type->isIntOrPtrTy() && widthOf(sample) > 1 && widthOf(sample) <= 64 &&
         (type->isIntegerTy() || (widthOf(sample) == draft.layout().getIndexTypeSizeInBits(type) &&
                                  !draft.layout().isNonIntegralPointerType(type)));
}

bool LinearProver::proves(Value value, const Facts::Tie &tie) {
  if (!start(value))
    return false;
  Sum goal = sumOf(value, Reading::Wrapping, 0);
  goal.add(sumOf(tie, value, Reading::Wrapping, 0), -1);
  return isZero(goal, widthOf(value));
}

bool LinearProver::provesNoOverflow(Op op, bool isSigned, Value a, Value b) {
  if (!start(a))
    return false;
  Reading reading = isSigned ? Reading::Signed : Reading::Unsigned;
  Sum sum = sumOf(a, reading, 0);
  sum.add(sumOf(b, reading, 0), op == Op::Add ? 1 : -1);
  return fits(sum, reading, widthOf(a), 0);
}

bool LinearProver::proves(Predicate predicate, Value a, Value b) {
  if (predicate == CmpInst::ICMP_NE)
    return llvm::any_of(ArrayRef({CmpInst::ICMP_ULT, CmpInst::ICMP_UGT, CmpInst::ICMP_SLT, CmpInst::ICMP_SGT}),
                        [&](Predicate order) { return proves(order, a, b); });
  if (!start(a) || (CmpInst::isSigned(predicate) && draft.typeOf(a)->isPointerTy()))
    return false;
  if (llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate))
    std::swap(a, b);
  Reading reading = predicate == CmpInst::ICMP_EQ  ? Reading::Wrapping
                    : CmpInst::isSigned(predicate) ? Reading::Signed
                                                   : Reading::Unsigned;
  Sum goal = sumOf(a, reading, 0);
  goal.add(sumOf(b, reading, 0), -1);
  if (CmpInst::isStrictPredicate(predicate) && !facts.lookUp(CmpInst::ICMP_NE, a, b).value_or(false))
    --goal.constant;
  return reading == Reading::Wrapping ? isZero(goal, widthOf(a)) : isNonNegative(goal, 0);
}

std::optional<bool> LinearProver::decide(Predicate predicate, Value a, Value b) {
  // Against a constant, ranges have had their say, unless the value is a difference.
  if (b.isConstant() && !draft.is(a, Op::Sub) && !draft.is(a, Op::Add) && !facts.tieOf(a))
    return std::nullopt;
  if (proves(predicate, a, b))
    return true;
  return proves(CmpInst::getInversePredicate(predicate), a, b) ? std::optional(false) : std::nullopt;
}

} // namespace weir
