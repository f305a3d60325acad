#include "weir/transform/loops/induction.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace weir {

using llvm::CmpInst;

static constexpr uint32_t maxLoopNodes = 64;
static constexpr unsigned maxStrideDepth = 6;

/// Whether a GEP is a base plus one index of the full width, and its address a plain number.
static bool isPlainStep(const Graph &graph, Value gep) {
  Type *type = graph[gep].type;
  return graph[gep].operandCount == 2 && type->isPointerTy() && !graph.layout().isNonIntegralPointerType(type) &&
         graph.typeOf(graph.operand(gep, 1)) == graph.layout().getIntPtrType(type) &&
         graph.typeOf(graph.operand(gep, 1)) == graph.layout().getIndexType(type) &&
         !graph[gep].elementType()->isScalableTy();
}

std::optional<Counter> counterOf(const Graph &graph, Value theta, Value value) {
  for (Value port : graph.outputs(theta)) {
    Value next = graph.operand(port, 1);
    bool adds = graph.is(next, Op::Add)
                    ? graph[port].type->isIntegerTy()
                    : graph.is(next, Op::Gep) && isPlainStep(graph, next) && graph[next].elementType()->isIntegerTy(8);
    if (!adds || (value != port && value != next))
      continue;
    for (unsigned i : {0, 1})
      if (graph.operand(next, i) == port && isInvariant(graph.operand(next, 1 - i), theta))
        return Counter{port, next, graph.operand(next, 1 - i)};
  }
  return std::nullopt;
}

/// Below an extension, each operation must have the flag `noWrap`.
static std::optional<int64_t> strideOf(const Graph &graph, Value theta, Value value, uint8_t noWrap, unsigned depth) {
  if (isInvariant(value, theta))
    return 0;
  if (depth > maxStrideDepth)
    return std::nullopt;
  auto number = [&](Value operand) -> std::optional<int64_t> {
    const APInt *constant = graph.integer(operand);
    return constant && !(noWrap == flag::NUW && constant->isNegative()) ? constant->trySExtValue() : std::nullopt;
  };
  auto of = [&](unsigned i, uint8_t needed) {
    return strideOf(graph, theta, graph.operand(value, i), needed, depth + 1);
  };
  auto sum = [](std::optional<int64_t> a, std::optional<int64_t> b, std::optional<int64_t> scale) {
    return a && b && scale ? llvm::checkedMulAdd(*b, *scale, *a) : std::nullopt;
  };
  const Node &node = graph[value];
  bool keepsRange = (node.flags & noWrap) == noWrap;
  switch (node.op) {
  case Op::Port: {
    std::optional<Counter> counter = counterOf(graph, theta, value);
    return counter && (graph[counter->next].flags & noWrap) == noWrap ? number(counter->step) : std::nullopt;
  }
  case Op::Add:
  case Op::Sub:
    return keepsRange ? sum(of(0, noWrap), of(1, noWrap), node.op == Op::Add ? 1 : -1) : std::nullopt;
  case Op::Mul:
    return keepsRange ? sum(0, of(0, noWrap), number(graph.operand(value, 1))) : std::nullopt;
  case Op::Shl: {
    std::optional<int64_t> amount = number(graph.operand(value, 1));
    return keepsRange && amount && uint64_t(*amount) < 32 ? sum(0, of(0, noWrap), int64_t(1) << *amount) : std::nullopt;
  }
  case Op::SExt:
    return noWrap == flag::NUW ? std::nullopt : of(0, flag::NSW);
  case Op::ZExt:
    if (std::optional<int64_t> stride = node.flags & flag::NonNegative ? of(0, flag::NSW) : std::nullopt)
      return stride;
    return of(0, flag::NUW);
  case Op::Gep:
    return isPlainStep(graph, value) ? sum(of(0, 0), of(1, 0), graph.layout().getTypeAllocSize(node.elementType()))
                                     : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> strideOf(const Graph &graph, Value theta, Value value) {
  return strideOf(graph, theta, value, 0, 0);
}

/// Fills in the one gamma of a body, and the one exit that leaves it.
static bool findOnlyTest(const Graph &graph, TripCount &count, Effects forbidden) {
  NodeRange body = graph.region(count.theta);
  unsigned size = 0;
  for (Value id : llvm::drop_begin(body)) {
    Op op = graph[id].op;
    size += op == Op::Debug ? 0 : 1;
    bool leaves = op == Op::Exit && !body.contains(graph.targetOf(id));
    if (size > maxLoopNodes || op == Op::Theta || (has(op, trait::Gamma) && (op != Op::If || count.gamma)) ||
        (!has(op, trait::Label) && (graph[id].effects & forbidden)) || (leaves && count.leave))
      return false;
    count.gamma = op == Op::If ? id : count.gamma;
    count.leave = leaves ? id : count.leave;
  }
  return count.gamma && count.leave && graph.regionOf(count.gamma) == count.theta &&
         graph.regionOf(count.leave) != count.theta;
}

/// A step of one cannot jump over a strict limit. Any other must be one that would be poison if it wrapped.
static bool reachesLimit(const Node &next, const APInt &step, Predicate predicate) {
  bool isUnequal = predicate == CmpInst::ICMP_NE;
  bool isBelow = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
  if (step.isZero() || predicate == CmpInst::ICMP_EQ || (!isUnequal && isBelow == step.isNegative()))
    return false;
  if (step.abs().isOne() && !CmpInst::isNonStrictPredicate(predicate))
    return true;
  if (next.op == Op::Gep)
    return llvm::GEPNoWrapFlags::fromRaw(next.flags).hasNoUnsignedSignedWrap() && !CmpInst::isSigned(predicate);
  return (!CmpInst::isUnsigned(predicate) && (next.flags & flag::NSW)) ||
         (!CmpInst::isSigned(predicate) && (next.flags & flag::NUW) && !step.isNegative());
}

std::optional<TripCount> tripCountOf(const Graph &graph, Value theta, Effects forbidden) {
  TripCount count{.theta = theta, .step = APInt()};
  if (graph.operands(theta).size() != 2 || !findOnlyTest(graph, count, forbidden) ||
      !graph.is(graph.operand(count.gamma, 0), Op::ICmp))
    return std::nullopt;
  Value comparison = graph.operand(count.gamma, 0);
  count.value = graph.operand(comparison, 0);
  count.limit = graph.operand(comparison, 1);
  count.predicate = graph[comparison].predicate();
  if (graph.regionOf(count.leave) == count.gamma.next())
    count.predicate = CmpInst::getInversePredicate(count.predicate);
  if (isInvariant(count.value, theta)) {
    std::swap(count.value, count.limit);
    count.predicate = CmpInst::getSwappedPredicate(count.predicate);
  }
  std::optional<Counter> counter = counterOf(graph, theta, count.value);
  const APInt *step = counter ? graph.integer(counter->step) : nullptr;
  if (!step || !isInvariant(count.limit, theta) || !reachesLimit(graph[counter->next], *step, count.predicate))
    return std::nullopt;
  count.step = *step;
  return count;
}

Value InductionRewriter::firstOf(Value theta, Value value) {
  if (isInvariant(value, theta))
    return map(value);
  if (source.is(value, Op::Port))
    return map(source.operand(value, 0));
  SmallVector<Value, 2> operands;
  for (Value operand : source.operands(value))
    operands.push_back(firstOf(theta, operand));
  return builder.add(source[value], operands);
}

Value InductionRewriter::repeatsOf(const TripCount &count) {
  Type *type = Type::getIntNTy(builder.context().llvm(), count.step.getBitWidth());
  bool isPointer = source.typeOf(count.value)->isPointerTy();
  Value first = firstOf(count.theta, count.value), limit = map(count.limit);
  if (!isPointer) {
    first = builder.freeze(first);
    limit = builder.freeze(limit);
  }
  Value starts = builder.compare(count.predicate, first, limit);
  Value from = builder.cast(Op::PtrToInt, first, type), to = builder.cast(Op::PtrToInt, limit, type);
  Value distance = count.step.isNegative() ? builder.binary(Op::Sub, from, to) : builder.binary(Op::Sub, to, from);
  if (count.predicate == CmpInst::ICMP_NE)
    return builder.binary(Op::UDiv, distance, count.step.abs());
  APInt one(count.step.getBitWidth(), 1);
  if (CmpInst::isStrictPredicate(count.predicate))
    distance = builder.binary(Op::Sub, distance, one);
  Value repeats = builder.binary(Op::Add, builder.binary(Op::UDiv, distance, count.step.abs()), one);
  return builder.select(starts, repeats, builder.context().zero(type));
}

Value InductionRewriter::advance(Value value, Value distance) {
  Type *type = builder.draft.typeOf(value);
  if (!type->isPointerTy())
    return builder.binary(Op::Add, value, distance);
  return builder.add(
      {.op = Op::Gep, .type = type, .payload = Type::getInt8Ty(type->getContext()), .location = builder.location},
      {value, distance});
}

} // namespace weir
