// Intrinsics whose result follows from how their arguments are ordered: checked and saturating arithmetic, minima and
// maxima, and three-way comparisons.
#include "weir/builder/fold/fold.h"
#include "weir/builder/linear.h"
#include "weir/graph/call.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace weir {

namespace Intrinsic = llvm::Intrinsic;
using llvm::CmpInst;

static bool cannotOverflow(Builder &builder, Op op, bool isSigned, Value a, Value b) {
  using Operator = llvm::OverflowingBinaryOperator;
  llvm::ConstantRange safe = llvm::ConstantRange::makeGuaranteedNoWrapRegion(
      llvm::Instruction::BinaryOps(opcodeOf(op)), builder.facts.valuesAt(b).range,
      isSigned ? Operator::NoSignedWrap : Operator::NoUnsignedWrap);
  return safe.contains(builder.facts.valuesAt(a).range) ||
         (op != Op::Mul && builder.facts.effort != Facts::Effort::Shallow &&
          LinearProver(builder).provesNoOverflow(op, isSigned, a, b));
}

static Folded foldChecked(Builder &builder, const Node &node, Op op, bool isSigned, Value a, Value b) {
  if (!cannotOverflow(builder, op, isSigned, a, b))
    return std::nullopt;
  Value result = builder.binary(op, a, b, isSigned ? flag::NSW : flag::NUW);
  if (!node.type->isStructTy())
    return result;
  Node insert{.op = Op::InsertValue, .type = node.type, .location = node.location};
  Value pair = builder.add(insert, {builder.context().poison(node.type), result});
  insert.detail = 1;
  return builder.add(insert, {pair, builder.context().boolean(false)});
}

static Folded foldExtreme(Builder &builder, Predicate prefers, Value a, Value b) {
  if (builder.facts.decide(prefers, a, b).value_or(false))
    return a;
  return builder.facts.decide(CmpInst::getSwappedPredicate(prefers), a, b).value_or(false) ? Folded(b) : std::nullopt;
}

static Folded foldThreeWay(Builder &builder, const Node &node, Predicate less, Value a, Value b) {
  for (auto [predicate, result] :
       {std::pair(less, -1), std::pair(CmpInst::ICMP_EQ, 0), std::pair(CmpInst::getSwappedPredicate(less), 1)})
    if (builder.facts.decide(predicate, a, b).value_or(false))
      return builder.context().integer(node.type, result);
  return std::nullopt;
}

Folded foldOrdering(Builder &builder, const Node &node, const CallView &call) {
  if (call.arguments().size() != 2 || !builder.draft.typeOf(call.arguments()[0])->isIntegerTy())
    return std::nullopt;
  Value a = call.arguments()[0], b = call.arguments()[1];
  switch (Intrinsic::ID id = call.intrinsic()) {
  case Intrinsic::sadd_with_overflow:
  case Intrinsic::sadd_sat:
    return foldChecked(builder, node, Op::Add, /*isSigned=*/true, a, b);
  case Intrinsic::uadd_with_overflow:
  case Intrinsic::uadd_sat:
    return foldChecked(builder, node, Op::Add, /*isSigned=*/false, a, b);
  case Intrinsic::ssub_with_overflow:
  case Intrinsic::ssub_sat:
    return foldChecked(builder, node, Op::Sub, /*isSigned=*/true, a, b);
  case Intrinsic::usub_with_overflow:
  case Intrinsic::usub_sat:
    return foldChecked(builder, node, Op::Sub, /*isSigned=*/false, a, b);
  case Intrinsic::smul_with_overflow:
  case Intrinsic::umul_with_overflow:
    return foldChecked(builder, node, Op::Mul, id == Intrinsic::smul_with_overflow, a, b);
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
    return foldExtreme(builder, CmpInst::getNonStrictPredicate(llvm::MinMaxIntrinsic::getPredicate(id)), a, b);
  case Intrinsic::scmp:
  case Intrinsic::ucmp:
    return foldThreeWay(builder, node, llvm::CmpIntrinsic::getLTPredicate(id), a, b);
  default:
    return std::nullopt;
  }
}

} // namespace weir
