// How values change round a loop, and what follows from that: trip counts, ranges and distances.
#include "weir/analysis/bits.h"
#include "weir/analysis/loops.h"
#include "weir/graph/effects.h"
#include "weir/graph/permissions.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace weir {

using llvm::CmpInst;
using llvm::ConstantRange;
using llvm::ICmpInst;

/// How deep an expression, or a nest of loops, is looked into; and how many ways a choice in one may have.
static constexpr unsigned maxDepth = 6, maxChoices = 8;

/// Adds a multiple of `other`. Returns false if a number overflows.
static bool add(InvariantSum &sum, const InvariantSum &other, int64_t factor) {
  std::optional<int64_t> constant = llvm::checkedMulAdd(other.constant, factor, sum.constant);
  sum.constant = constant.value_or(0);
  for (InvariantSum::Term term : other.terms) {
    if (llvm::MulOverflow(term.factor, factor, term.factor))
      return false;
    sum.terms.push_back(term);
  }
  return constant.has_value();
}

static std::optional<Recurrence> combine(std::optional<Recurrence> a, const std::optional<Recurrence> &b,
                                         int64_t factor) {
  return a && b && add(a->step, b->step, factor) && add(a->growth, b->growth, factor) ? a : std::nullopt;
}

static InvariantSum sumOf(const Graph &graph, Value value) {
  const APInt *number = graph.integer(value);
  return number && number->isSignedIntN(64) ? InvariantSum{number->getSExtValue()} : InvariantSum{0, {{value, 1}}};
}

/// The bytes that a GEP moves for each unit of its index, if it has one of the full width and addresses are plain
/// numbers.
static std::optional<int64_t> scaleOf(const Graph &graph, Value gep) {
  Type *type = graph[gep].type;
  const llvm::DataLayout &layout = graph.layout();
  if (graph[gep].operandCount != 2 || !type->isPointerTy() || layout.isNonIntegralPointerType(type) ||
      graph[gep].elementType()->isScalableTy() || graph.typeOf(graph.operand(gep, 1)) != layout.getIntPtrType(type) ||
      layout.getIntPtrType(type) != layout.getIndexType(type))
    return std::nullopt;
  return layout.getTypeAllocSize(graph[gep].elementType());
}

/// The ways in which a sum, a difference or a step cannot wrap. A step that stays in its object counts as signed.
static uint8_t noWrapFlagsOf(const Graph &graph, Value id) {
  const Node &node = graph[id];
  if (node.op == Op::Gep)
    return llvm::GEPNoWrapFlags::fromRaw(node.flags).hasNoUnsignedSignedWrap() ? flag::NSW : 0;
  // Sums are signed, so a large unsigned constant cannot be part of one.
  const APInt *number = graph.integer(graph.operand(id, 1));
  return node.op == Op::Sub || (number && number->isNegative()) ? node.flags & flag::NSW : node.flags;
}

/// What a value is more than a port, in the same iteration.
std::optional<Counter> Loops::incrementOf(Value value, Value port, unsigned depth) const {
  if (value == port)
    return Counter{{}, flag::NUW | flag::NSW, /*isDirect=*/false};
  Value theta = graph.runOf(port);
  if (isInvariant(value, theta) || depth > maxDepth)
    return std::nullopt;
  Op op = graph[value].op;
  ArrayRef<Value> in = graph.operands(value);
  if (op == Op::Port && !graph.is(graph.runOf(value), Op::Theta) && in.size() <= maxChoices) {
    std::optional<Counter> common = incrementOf(in[0], port, depth + 2);
    for (Value operand : in.drop_front()) {
      std::optional<Counter> other = common ? incrementOf(operand, port, depth + 2) : std::nullopt;
      if (!other || other->addend != common->addend)
        return std::nullopt;
      common = {common->addend, uint8_t(common->flags & other->flags), /*isDirect=*/false};
    }
    return common;
  }
  std::optional<int64_t> factor =
      op == Op::Gep ? scaleOf(graph, value) : std::optional<int64_t>(op == Op::Sub ? -1 : 1);
  if ((op != Op::Add && op != Op::Sub && op != Op::Gep) || !factor)
    return std::nullopt;
  for (unsigned i = 0; i < (op == Op::Add ? 2U : 1U); ++i)
    if (std::optional<Counter> counter = incrementOf(in[i], port, depth + 1);
        counter && add(counter->addend, sumOf(graph, in[1 - i]), *factor))
      return Counter{counter->addend, uint8_t(counter->flags & noWrapFlagsOf(graph, value)),
                     in[i] == port && op != Op::Sub};
  return std::nullopt;
}

std::optional<Counter> Loops::counterOf(Value port) const {
  if (!graph.is(port, Op::Port) || !graph.is(graph.runOf(port), Op::Theta) || !graph[port].type->isIntOrPtrTy())
    return std::nullopt;
  std::optional<Counter> common;
  for (Value next : graph.operands(port).drop_front()) {
    std::optional<Counter> counter = incrementOf(next, port, 0);
    if (!counter || (common && counter->addend != common->addend))
      return std::nullopt;
    if (common)
      counter = {counter->addend, uint8_t(counter->flags & common->flags), counter->isDirect && common->isDirect};
    common = counter;
  }
  return common;
}

std::optional<Recurrence> Loops::recurrenceOfPort(Value port, uint8_t noWrap, unsigned depth) const {
  std::optional<Counter> counter = counterOf(port);
  if (!counter || (counter->flags & noWrap) != noWrap)
    return std::nullopt;
  Recurrence recurrence{counter->addend};
  for (const InvariantSum::Term &term : counter->addend.terms) {
    std::optional<Recurrence> own = recurrenceOf(term.value, graph.runOf(port), 0, depth + 2);
    if (!own || !own->growth.isZero() || !add(recurrence.growth, own->step, term.factor))
      return std::nullopt;
  }
  return noWrap == 0 || recurrence.growth.isZero() ? std::optional(recurrence) : std::nullopt;
}

/// Whether a node gives the same wherever it is computed from the same operands.
static bool isRecomputable(const Graph &graph, Value id) {
  return graph[id].effects == 0 && !has(graph[id].op, trait::Output) && !graph.is(id, Op::Freeze) &&
         allows(graph, id, may::Move | may::Copy);
}

/// Below an extension, each operation must have the flag `noWrap`.
std::optional<Recurrence> Loops::recurrenceOf(Value value, Value theta, uint8_t noWrap, unsigned depth) const {
  if (isInvariant(value, theta))
    return Recurrence();
  if (depth > maxDepth || !graph[value].type->isIntOrPtrTy())
    return std::nullopt;
  const Node &node = graph[value];
  ArrayRef<Value> in = graph.operands(value);
  auto of = [&](unsigned i, uint8_t needed) { return recurrenceOf(in[i], theta, needed, depth + 1); };
  auto keepsRange = [&] { return (noWrapFlagsOf(graph, value) & noWrap) == noWrap; };
  switch (node.op) {
  case Op::Port:
    return graph.runOf(value) == theta ? recurrenceOfPort(value, noWrap, depth) : std::nullopt;
  case Op::Add:
  case Op::Sub:
    return keepsRange() ? combine(of(0, noWrap), of(1, noWrap), node.op == Op::Add ? 1 : -1) : std::nullopt;
  case Op::Gep:
    if (std::optional<int64_t> scale = scaleOf(graph, value); scale && keepsRange())
      return combine(of(0, noWrap), of(1, noWrap), *scale);
    return std::nullopt;
  case Op::Shl:
    if (const APInt *amount = graph.integer(in[1]); amount && amount->ult(32) && keepsRange())
      return combine(Recurrence(), of(0, noWrap), int64_t(1) << amount->getZExtValue());
    return std::nullopt;
  case Op::Mul: {
    unsigned varying = isInvariant(in[0], theta) ? 1 : 0;
    std::optional<Recurrence> own =
        keepsRange() && isInvariant(in[1 - varying], theta) ? of(varying, noWrap) : std::nullopt;
    InvariantSum factor = sumOf(graph, in[1 - varying]);
    if (factor.terms.empty())
      return combine(Recurrence(), own, factor.constant);
    bool isPlain = own && own->step.terms.empty() && own->growth.isZero();
    return isPlain ? combine(Recurrence(), Recurrence{factor}, own->step.constant) : std::nullopt;
  }
  case Op::Trunc:
    return noWrap == 0 ? of(0, 0) : std::nullopt;
  case Op::SExt:
    return noWrap == flag::NUW ? std::nullopt : of(0, flag::NSW);
  case Op::ZExt: {
    if (std::optional<Recurrence> own = node.flags & flag::NonNegative ? of(0, flag::NSW) : std::nullopt)
      return own;
    std::optional<Recurrence> own = of(0, flag::NUW);
    for (InvariantSum::Term &term : own ? MutableArrayRef(own->step.terms) : MutableArrayRef<InvariantSum::Term>())
      term.extension = Op::ZExt;
    return own;
  }
  default: {
    // What `hoist` has yet to move.
    auto stays = [&](Value operand) { return isInvariant(operand, theta); };
    return isRecomputable(graph, value) && llvm::all_of(in, stays) ? std::optional(Recurrence()) : std::nullopt;
  }
  }
}

std::optional<int64_t> Loops::strideOf(Value value, Value theta) const {
  std::optional<Recurrence> recurrence = recurrenceOf(value, theta);
  bool isConstant = recurrence && recurrence->step.terms.empty() && recurrence->growth.isZero();
  return isConstant ? std::optional(recurrence->step.constant) : std::nullopt;
}

Value Loops::leaderOf(Value port) const {
  ArrayRef<Value> passed = graph.operands(port).drop_front();
  return !passed.empty() && llvm::all_equal(passed) ? passed[0] : Value();
}

bool Loops::hasClosedForm(Value value, Value theta, unsigned depth) const {
  if (isInvariant(value, theta))
    return true;
  if (depth > maxDepth)
    return false;
  if (!graph.is(value, Op::Port))
    return isRecomputable(graph, value) &&
           llvm::all_of(graph.operands(value), [&](Value operand) { return hasClosedForm(operand, theta, depth + 1); });
  return graph.runOf(value) == theta &&
         (recurrenceOf(value, theta) || (leaderOf(value) && hasClosedForm(leaderOf(value), theta, depth + 2)));
}

std::optional<ExitTest> Loops::testOf(Value exit, Value theta) const {
  Value arm = graph.runOf(exit), gamma = graph.ownerOf(arm);
  if (!graph.is(arm, Op::Arm) || !graph.is(gamma, Op::If) || !runsEachIteration(gamma, theta) ||
      !graph.is(graph.operand(gamma, 0), Op::ICmp))
    return std::nullopt;
  Value comparison = graph.operand(gamma, 0);
  ExitTest test{gamma, exit, graph.operand(comparison, 0), graph.operand(comparison, 1), graph[comparison].predicate(),
                0};
  if (arm == Graph::firstArmOf(gamma))
    test.predicate = CmpInst::getInversePredicate(test.predicate);
  if (strideOf(test.limit, theta) != 0) {
    std::swap(test.value, test.limit);
    test.predicate = CmpInst::getSwappedPredicate(test.predicate);
  }
  test.step = strideOf(test.value, theta).value_or(0);
  unsigned width = graph.layout().getTypeSizeInBits(graph.typeOf(test.value)->getScalarType());
  bool isCounted =
      test.step != 0 && test.step != INT64_MIN && llvm::isIntN(width, test.step) && strideOf(test.limit, theta) == 0;
  return isCounted ? std::optional(test) : std::nullopt;
}

/// A step of one cannot jump over a strict limit. Any other must be one that would be poison if it wrapped.
bool Loops::reachesLimit(const ExitTest &test, const Loop &loop) const {
  bool isUnequal = test.predicate == CmpInst::ICMP_NE;
  bool isBelow = ICmpInst::isLT(test.predicate) || ICmpInst::isLE(test.predicate);
  if (test.predicate == CmpInst::ICMP_EQ || (!isUnequal && isBelow == (test.step < 0)))
    return false;
  if (std::abs(test.step) == 1 && !CmpInst::isNonStrictPredicate(test.predicate))
    return true;
  // With another way out, a limit need never be met.
  if (loop.exits.size() > 1 && !CmpInst::isStrictPredicate(test.predicate))
    return false;
  auto cannotWrap = [&](uint8_t flag) { return recurrenceOf(test.value, loop.theta, flag, 0).has_value(); };
  if (graph.typeOf(test.value)->isPointerTy())
    return !CmpInst::isSigned(test.predicate) && cannotWrap(flag::NSW);
  return (!CmpInst::isUnsigned(test.predicate) && cannotWrap(flag::NSW)) ||
         (!CmpInst::isSigned(test.predicate) && test.step > 0 && cannotWrap(flag::NUW));
}

bool Loops::endsByItself(const Loop &loop) const {
  return mustProgress(graph.function(), graph[loop.theta].loop()) || llvm::any_of(loop.exits, [&](Value exit) {
           std::optional<ExitTest> test = testOf(exit, loop.theta);
           return test && reachesLimit(*test, loop);
         });
}

bool Loops::innerLoopsEnd(Value theta) const {
  for (const Loop *inner = &(*this)[theta] + 1; inner != loops.end() && graph.region(theta).contains(inner->theta);
       ++inner)
    if (inner - &(*this)[theta] > maxChoices || !endsByItself(*inner))
      return false;
  return true;
}

bool Loops::isFinite(Value theta) const { return endsByItself((*this)[theta]) && innerLoopsEnd(theta); }

SmallVector<ExitTest, 1> Loops::testsOf(Value theta) const {
  const Loop &loop = (*this)[theta];
  SmallVector<ExitTest, 1> tests;
  if (loop.exits.size() > Loop::maxExits)
    return {};
  for (Value exit : loop.exits) {
    std::optional<ExitTest> test = testOf(exit, theta);
    if (!test || !reachesLimit(*test, loop))
      return {};
    tests.push_back(*test);
  }
  llvm::sort(tests, [](const ExitTest &a, const ExitTest &b) { return a.gamma < b.gamma; });
  return innerLoopsEnd(theta) ? tests : SmallVector<ExitTest, 1>();
}

ConstantRange Loops::rangeOf(Value port, unsigned depth) const {
  ConstantRange range = ConstantRange::getFull(graph.typeOf(port)->getIntegerBitWidth());
  std::optional<Counter> counter = depth <= maxDepth ? counterOf(port) : std::nullopt;
  if (!counter)
    return depth == 0 ? range : weir::rangeOf(graph, port);
  Value theta = graph.runOf(port);
  for (Value exit : (*this)[theta].exits) {
    std::optional<ExitTest> test = testOf(exit, theta);
    if (!test || (test->value != port && test->value != leaderOf(port)))
      continue;
    // The bounds may be counters of the loops around.
    ConstantRange first = rangeOf(graph.operand(port, 0), depth + 2), limit = rangeOf(test->limit, depth + 2);
    // Single steps toward a limit stay on their side of it.
    if (test->predicate == CmpInst::ICMP_NE && std::abs(test->step) == 1)
      if (Predicate order = test->step > 0 ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT; first.icmp(order, limit))
        test->predicate = order;
    if (CmpInst::isEquality(test->predicate))
      continue;
    ConstantRange passing = ConstantRange::makeAllowedICmpRegion(test->predicate, limit);
    if (first.isEmptySet() || passing.isEmptySet())
      continue;
    // In a wider type nothing wraps, and it shows whether the last step would have.
    unsigned width = range.getBitWidth(), wide = std::max(width, 64U) + 2;
    bool isSigned = CmpInst::isSigned(test->predicate);
    auto widened = [&](const ConstantRange &narrow) {
      return isSigned ? narrow.signExtend(wide) : narrow.zeroExtend(wide);
    };
    APInt step(wide, test->step, /*isSigned=*/true), past = test->value == port ? step : APInt::getZero(wide);
    APInt low = widened(first).getSignedMin(), high = widened(first).getSignedMax();
    if (test->step > 0)
      high = llvm::APIntOps::smax(high, widened(passing).getSignedMax() + past);
    else
      low = llvm::APIntOps::smin(low, widened(passing).getSignedMin() + past);
    ConstantRange held(low, high + 1), stepped = test->value == port ? held : held.add(step);
    if (widened(ConstantRange::getFull(width)).contains(stepped))
      range = range.intersectWith(held.truncate(width));
  }
  return range;
}

std::optional<int64_t> Loops::distanceBetween(Value a, Value b, Value theta) const {
  Access from = Access::of(graph, a), to = Access::of(graph, b);
  int64_t stride = from.hasFormOf(to) ? strideOf(graph.operands(a).back(), theta).value_or(0) : 0;
  return stride == 0 ? std::nullopt : std::optional((to.offset - from.offset) / stride);
}

} // namespace weir
