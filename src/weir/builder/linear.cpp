#include "weir/builder/linear.h"

namespace weir {

using llvm::CmpInst;

static constexpr int stepsPerProof = 64;
static constexpr unsigned maxDepth = 6, maxCases = 4;
/// Factors stay this small, so that no sum overflows 128 bits.
static constexpr unsigned maxFactorBits = 8;

void LinearProver::Sum::add(Value value, Number factor) {
  auto *term = llvm::partition_point(terms, [&](const auto &each) { return each.first < value; });
  if (term == terms.end() || term->first != value)
    terms.insert(term, {value, factor});
  else if (term->second + factor == 0)
    terms.erase(term);
  else
    term->second += factor;
}

void LinearProver::Sum::add(const Sum &other, Number factor) {
  constant += other.constant * factor;
  for (auto [value, each] : other.terms)
    if (factor != 0)
      add(value, each * factor);
}

LinearProver::Number LinearProver::Sum::factorOf(Value value) const {
  const auto *term = llvm::find_if(terms, [&](const auto &each) { return each.first == value; });
  return term == terms.end() ? 0 : term->second;
}

/// The sum that a node is, if it does not wrap.
std::optional<LinearProver::Sum> LinearProver::expand(Value value, unsigned depth) {
  const Node &node = draft[value];
  ArrayRef<Value> in = draft.operands(value);
  Sum sum;
  if (node.op == Op::Add || node.op == Op::Sub) {
    sum = sumOf(in[0], depth + 1);
    // Adding -1 is a subtraction, however the operands are read.
    if (const APInt *constant = draft.integer(in[1]);
        constant && node.op == Op::Add && !(reading == Reading::Unsigned && (node.flags & flag::NUW)))
      sum.constant += constant->getSExtValue();
    else
      sum.add(sumOf(in[1], depth + 1), node.op == Op::Add ? 1 : -1);
    return sum;
  }
  if (node.op == Op::Gep && reading == Reading::Wrapping) {
    sum = sumOf(in[0], depth + 1);
    bool fits = true;
    auto step = [&](Value index, int64_t bytes) {
      fits &= !index || (draft.typeOf(index)->isIntegerTy(width) && llvm::isUIntN(maxFactorBits, bytes));
      if (fits && index)
        sum.add(sumOf(index, depth + 1), bytes);
      else if (fits)
        sum.constant += bytes;
    };
    return forEachStep(draft, node, in, step) && fits ? std::optional(sum) : std::nullopt;
  }
  const APInt *factor = node.op == Op::Mul || node.op == Op::Shl ? draft.integer(in[1]) : nullptr;
  if (!factor || factor->isNegative() ||
      !factor->ult(node.op == Op::Mul ? 1U << maxFactorBits : std::min(maxFactorBits, width - 1)))
    return std::nullopt;
  sum.add(sumOf(in[0], depth + 1),
          node.op == Op::Mul ? Number(factor->getZExtValue()) : Number(1) << factor->getZExtValue());
  return sum;
}

LinearProver::Sum LinearProver::sumOf(Value value, unsigned depth) {
  if (const APInt *constant = draft.integer(value))
    return {{}, numberOf(*constant)};
  Sum opaque{{{value, 1}}};
  if (value.isConstant() || depth >= maxDepth || fuel <= 0)
    return opaque;

  std::optional<Sum> sum = expand(value, depth);
  if (!sum || reading == Reading::Wrapping ||
      (draft[value].flags & (reading == Reading::Signed ? flag::NSW : flag::NUW)))
    return sum.value_or(opaque);
  Number least = reading == Reading::Signed ? -(Number(1) << (width - 1)) : 0;
  Sum aboveLeast = *sum, belowMost{{}, least + (Number(1) << width) - 1};
  aboveLeast.constant -= least;
  belowMost.add(*sum, -1);
  return holds(aboveLeast, depth + 1) && holds(belowMost, depth + 1) ? *sum : opaque;
}

bool LinearProver::holdsByRanges(const Sum &goal) {
  Number least = goal.constant;
  for (auto [value, factor] : goal.terms) {
    llvm::ConstantRange range = facts.valuesAt(value, 1).range;
    if (range.isEmptySet() || factor > (Number(1) << 40) || factor < -(Number(1) << 40))
      return false;
    APInt bound = reading == Reading::Signed ? (factor > 0 ? range.getSignedMin() : range.getSignedMax())
                                             : (factor > 0 ? range.getUnsignedMin() : range.getUnsignedMax());
    least += factor * numberOf(bound);
  }
  return least >= 0;
}

bool LinearProver::holdsByFacts(const Sum &goal, unsigned depth) {
  bool isProved = false;
  for (auto [value, factor] : llvm::reverse(goal.terms)) {
    facts.forEach(value, [&, value = value, factor = factor](Facts::Fact fact) {
      bool isGreater = llvm::ICmpInst::isGT(fact.predicate) || llvm::ICmpInst::isGE(fact.predicate);
      bool applies = fact.predicate == CmpInst::ICMP_EQ ||
                     (!CmpInst::isEquality(fact.predicate) &&
                      CmpInst::isSigned(fact.predicate) == (reading == Reading::Signed) && isGreater == (factor > 0));
      if (!applies || fact.other.isConstant() ||
          (fact.isAssumed && goal.factorOf(fact.other) == 0 && !facts.isNeverPoison(fact.other)))
        return false;
      Sum reduced = goal;
      reduced.add(value, -factor);
      reduced.add(sumOf(fact.other, depth + 1), factor);
      if (CmpInst::isStrictPredicate(fact.predicate))
        reduced.constant += factor > 0 ? factor : -factor;
      return isProved = holds(reduced, depth + 1);
    });
    if (isProved)
      return true;
  }
  return false;
}

/// Splits the latest select or merge in the goal, together with the others that choose alike.
bool LinearProver::holdsByCases(const Sum &goal, unsigned depth) {
  auto latest = llvm::find_if(llvm::reverse(goal.terms), [&](const auto &term) {
    return draft.is(term.first, Op::Select) ||
           (draft.is(term.first, Op::Port) && draft[term.first].operandCount - 1 < maxCases &&
            builder.sourceOf(term.first, 0));
  });
  if (latest == goal.terms.rend())
    return false;
  Value leader = latest->first;
  bool isSelect = draft.is(leader, Op::Select);
  for (unsigned column = isSelect ? 1 : 0; column < draft[leader].operandCount; ++column) {
    std::optional<Facts::Supposition> supposition;
    std::optional<Facts::Viewpoint> viewpoint;
    if (isSelect)
      supposition.emplace(facts, draft.operand(leader, 0), column == 1);
    else
      viewpoint.emplace(facts, *builder.sourceOf(leader, column));
    Sum chosen = goal;
    for (auto [value, factor] : goal.terms)
      if (draft.is(value, draft[leader].op) && (isSelect ? draft.operand(value, 0) == draft.operand(leader, 0)
                                                         : draft[value].detail == draft[leader].detail)) {
        chosen.add(value, -factor);
        chosen.add(sumOf(draft.operand(value, column), depth), factor);
      }
    if (!holds(chosen, depth))
      return false;
  }
  return true;
}

/// Whether the goal is at least zero; in wrapping arithmetic, whether it is zero.
bool LinearProver::holds(const Sum &goal, unsigned depth) {
  if (goal.terms.empty())
    return reading == Reading::Wrapping ? goal.constant % (Number(1) << width) == 0 : goal.constant >= 0;
  if (--fuel < 0 ||
      llvm::any_of(
          goal.terms,
          [](const auto &term) { return term.second > (Number(1) << 20) || term.second < -(Number(1) << 20); }))
    return false;
  if (reading != Reading::Wrapping && (holdsByRanges(goal) || (depth < maxDepth && holdsByFacts(goal, depth))))
    return true;
  return holdsByCases(goal, depth);
}

bool LinearProver::start(Reading wanted, Value sample) {
  Type *type = draft.typeOf(sample);
  reading = wanted;
  fuel = stepsPerProof;
  width = type->isPointerTy() ? draft.layout().getIndexTypeSizeInBits(type) : type->getIntegerBitWidth();
  return width > 1 && width <= 64 &&
         (type->isIntegerTy() ||
          (wanted == Reading::Wrapping && width == draft.layout().getPointerTypeSizeInBits(type)));
}

bool LinearProver::provesEqual(Value a, Value b) {
  if (!start(Reading::Wrapping, a))
    return false;
  Sum goal = sumOf(a);
  goal.add(sumOf(b), -1);
  return holds(goal, 0);
}

bool LinearProver::proves(Predicate predicate, Value a, Value b) {
  if (predicate == CmpInst::ICMP_EQ)
    return provesEqual(a, b);
  if (predicate == CmpInst::ICMP_NE)
    return llvm::any_of(ArrayRef({CmpInst::ICMP_ULT, CmpInst::ICMP_UGT, CmpInst::ICMP_SLT, CmpInst::ICMP_SGT}),
                        [&](Predicate order) { return proves(order, a, b); });
  if (!start(CmpInst::isSigned(predicate) ? Reading::Signed : Reading::Unsigned, a))
    return false;
  if (llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate))
    std::swap(a, b);
  Sum goal = sumOf(a);
  goal.add(sumOf(b), -1);
  goal.constant -= CmpInst::isStrictPredicate(predicate) ? 1 : 0;
  return holds(goal, 0);
}

std::optional<bool> LinearProver::decide(Predicate predicate, Value a, Value b) {
  // Against a constant, ranges have had their say, unless the value is a difference.
  if (b.isConstant() && !draft.is(a, Op::Sub) && !draft.is(a, Op::Add))
    return std::nullopt;
  if (proves(predicate, a, b))
    return true;
  return proves(CmpInst::getInversePredicate(predicate), a, b) ? std::optional(false) : std::nullopt;
}

} // namespace weir
