#include "weir/transform/loops/closed_form.h"

namespace weir {

using llvm::CmpInst;

Value ClosedFormRewriter::valueIn(Value theta, Value value, Value iteration) {
  if (isInvariant(value, theta))
    return map(value);
  if (source.is(value, Op::Port))
    return iteration ? portIn(theta, value, iteration, /*isStepTaken=*/false) : map(source.operand(value, 0));
  SmallVector<Value, 2> operands;
  for (Value operand : source.operands(value))
    operands.push_back(iteration && source.is(operand, Op::Port) && operand > theta && loops.leaderOf(operand) == value
                           ? portIn(theta, operand, iteration, /*isStepTaken=*/true)
                           : valueIn(theta, operand, iteration));
  return builder.add(source[value], operands);
}

Value ClosedFormRewriter::portIn(Value theta, Value port, Value iteration, bool isStepTaken) {
  Context &context = builder.context();
  Value first = map(source.operand(port, 0));
  Type *countType = builder.draft.typeOf(iteration);
  Value before = builder.binary(Op::Add, iteration, context.integer(countType, -1));
  std::optional<Recurrence> recurrence = loops.recurrenceOf(port, theta);
  if (!recurrence) {
    Value later = valueIn(theta, loops.leaderOf(port), before);
    return builder.select(builder.compare(CmpInst::ICMP_EQ, iteration, context.zero(countType)), first, later);
  }
  Type *type = source[port].type->isPointerTy() ? source.layout().getIndexType(source[port].type) : source[port].type;
  Value distance = expand(theta, recurrence->step, type, isStepTaken);
  distance = builder.binary(Op::Mul, builder.resize(iteration, type), distance);
  if (!recurrence->growth.isZero()) {
    // Of n and n - 1 the even one is halved, so that no bit is lost.
    Value half = builder.resize(builder.binary(Op::LShr, iteration, context.integer(countType, 1)), type);
    Value odd = builder.resize(builder.binary(Op::Or, before, context.integer(countType, 1)), type);
    Value pairs = builder.binary(Op::Mul, half, odd);
    distance =
        builder.binary(Op::Add, distance,
                       builder.binary(Op::Mul, pairs, expand(theta, recurrence->growth, type, /*isStepTaken=*/false)));
  }
  return advance(first, distance);
}

Value ClosedFormRewriter::expand(Value theta, const InvariantSum &sum, Type *type, bool isStepTaken) {
  Value total = builder.context().integer(type, sum.constant);
  for (const auto &[value, factor, extension] : sum.terms) {
    // A step that was never taken may be poison.
    Value term = valueIn(theta, value);
    term = builder.resize(isStepTaken ? term : builder.freeze(term), type, extension);
    total = builder.binary(Op::Add, builder.binary(Op::Mul, term, builder.context().integer(type, factor)), total);
  }
  return total;
}

Value ClosedFormRewriter::countPasses(Value theta, const ExitTest &test) {
  Context &context = builder.context();
  Type *type = Type::getIntNTy(context.llvm(), source.layout().getTypeSizeInBits(source.typeOf(test.value)));
  Value first = valueIn(theta, test.value), limit = valueIn(theta, test.limit);
  // The only test is certain to run, and would be undefined unless its sides fixed the count.
  if (loops[theta].exits.size() > 1) {
    first = builder.freeze(first);
    limit = builder.freeze(limit);
  }
  Value starts = builder.compare(test.predicate, first, limit);
  Value from = builder.cast(Op::PtrToInt, first, type), to = builder.cast(Op::PtrToInt, limit, type);
  Value distance = test.step < 0 ? builder.binary(Op::Sub, from, to) : builder.binary(Op::Sub, to, from);
  Value step = context.integer(type, std::abs(test.step)), one = context.integer(type, 1);
  if (test.predicate == CmpInst::ICMP_NE)
    return builder.binary(Op::UDiv, distance, step);
  if (CmpInst::isStrictPredicate(test.predicate))
    distance = builder.binary(Op::Sub, distance, one);
  return builder.select(starts, builder.binary(Op::Add, builder.binary(Op::UDiv, distance, step), one),
                        context.zero(type));
}

SmallVector<Value, 1> ClosedFormRewriter::countPasses(Value theta, ArrayRef<ExitTest> tests) {
  SmallVector<Value, 1> counts;
  unsigned width = 2;
  for (const ExitTest &test : tests) {
    counts.push_back(countPasses(theta, test));
    width = std::max(width, builder.draft.typeOf(counts.back())->getIntegerBitWidth());
  }
  for (Value &count : counts)
    count = builder.resize(count, Type::getIntNTy(builder.context().llvm(), width));
  return counts;
}

Value ClosedFormRewriter::lesserOf(Value a, Value b) {
  if (!a || !b)
    return a ? a : b;
  return builder.intrinsic(llvm::Intrinsic::umin, builder.draft.typeOf(a), {a, b});
}

Value ClosedFormRewriter::advance(Value value, Value distance) {
  Type *type = builder.draft.typeOf(value);
  if (!type->isPointerTy())
    return builder.binary(Op::Add, value, distance);
  return builder.add(
      {.op = Op::Gep, .type = type, .payload = Type::getInt8Ty(type->getContext()), .location = builder.location},
      {value, distance});
}

} // namespace weir
