// Checks each identity of rules.def on all inputs of a small type.
#include "weir/builder/fold/rules.h"

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>
#include <map>

namespace weir {
namespace {

using llvm::APFloat;
using Inputs = std::array<unsigned, RuleTerm::maxLetters>;

constexpr unsigned integerBits = 4, floatBits = 8;

/// Empty if it is undefined.
std::optional<APInt> integerValue(const RuleTerm &term, const Inputs &inputs) {
  if (term.kind == RuleTerm::Kind::Letter)
    return APInt(integerBits, inputs[term.letter]);
  if (term.kind == RuleTerm::Kind::Number)
    return APInt(integerBits, int64_t(term.number), /*isSigned=*/true);
  std::optional<APInt> a = integerValue(term.operands[0], inputs), b = integerValue(term.operands[1], inputs);
  if (!a || !b || (has(term.op, trait::Traps) && b->isZero()))
    return std::nullopt;
  std::map<Op, std::function<APInt()>> meanings{
      {Op::Add, [&] { return *a + *b; }},      {Op::Sub, [&] { return *a - *b; }},
      {Op::Mul, [&] { return *a * *b; }},      {Op::And, [&] { return *a & *b; }},
      {Op::Or, [&] { return *a | *b; }},       {Op::Xor, [&] { return *a ^ *b; }},
      {Op::UDiv, [&] { return a->udiv(*b); }}, {Op::SDiv, [&] { return a->sdiv(*b); }},
      {Op::URem, [&] { return a->urem(*b); }}, {Op::SRem, [&] { return a->srem(*b); }}};
  return meanings.at(term.op)();
}

APFloat floatValue(const RuleTerm &term, const Inputs &inputs) {
  if (term.kind == RuleTerm::Kind::Letter)
    return {APFloat::Float8E5M2(), APInt(floatBits, inputs[term.letter])};
  if (term.kind == RuleTerm::Kind::Number) {
    APFloat number(term.number);
    bool isInexact = false;
    number.convert(APFloat::Float8E5M2(), APFloat::rmNearestTiesToEven, &isInexact);
    EXPECT_FALSE(isInexact);
    return number;
  }
  APFloat a = floatValue(term.operands[0], inputs);
  if (term.op == Op::FNeg)
    return -a;
  APFloat b = floatValue(term.operands[1], inputs);
  if (term.op == Op::FAdd || term.op == Op::FSub)
    return term.op == Op::FAdd ? a + b : a - b;
  return term.op == Op::FMul ? a * b : a / b;
}

unsigned countUses(const RuleTerm &term, unsigned letter) {
  unsigned count = term.kind == RuleTerm::Kind::Letter && term.letter == letter ? 1 : 0;
  for (const RuleTerm &operand : term.operands)
    count += countUses(operand, letter);
  return count;
}

bool holds(const Rule &rule, const Inputs &inputs, bool isFloat) {
  if (!isFloat) {
    std::optional<APInt> expected = integerValue(rule.pattern, inputs);
    return !expected || expected == integerValue(rule.result, inputs);
  }
  APFloat expected = floatValue(rule.pattern, inputs), found = floatValue(rule.result, inputs);
  return expected.isNaN() ? found.isNaN() : expected.bitwiseIsEqual(found);
}

void check(const Rule &rule) {
  bool isFloat = rule.text[1] == 'f';
  unsigned bits = isFloat ? floatBits : integerBits, letters = 0;
  for (unsigned letter = 0; letter < RuleTerm::maxLetters; ++letter) {
    letters = countUses(rule.pattern, letter) != 0 ? letter + 1 : letters;
    // Each use of undef may see another number, and a new letter could be poison.
    EXPECT_LE(countUses(rule.result, letter), std::min(countUses(rule.pattern, letter), 1U)) << rule.text;
  }
  unsigned mask = (1U << bits) - 1;
  for (unsigned all = 0; all < 1U << bits * letters; ++all)
    ASSERT_TRUE(holds(rule, {all & mask, all >> bits & mask, all >> 2 * bits}, isFloat)) << rule.text << " on " << all;
}

TEST(RuleTableTest, EachRuleHoldsOnAllInputs) {
  unsigned count = 0;
  for (unsigned op = 0; op < trait::table.size(); ++op)
    for (const Rule &rule : rulesFor(Op(op))) {
      check(rule);
      ++count;
    }
  EXPECT_GT(count, 50U);
}

} // namespace
} // namespace weir
