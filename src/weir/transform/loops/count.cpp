// Trip counts. A theta that does nothing but count, and whose outputs all advance by a fixed step, is
// replaced by their last values: the first plus the step times the number of repeats.
#include "weir/transform/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using llvm::CmpInst;

constexpr uint32_t maxLoopNodes = 64;

/// `port`, or its next value.
struct Counter {
  Value port, step;
  bool isAdvanced;
};

/// The loop repeats while `counter predicate limit`.
struct Count {
  Counter counter;
  Predicate predicate;
  Value limit, leave;
};

bool isInvariant(Value value, Value theta) { return value.isConstant() || value < theta; }

std::optional<Counter> counterOf(const Graph &graph, Value theta, Value value) {
  for (Value port : graph.outputs(theta)) {
    Value next = graph.operand(port, 1);
    if ((value != port && value != next) || !graph.is(next, Op::Add) || !graph[port].type->isIntegerTy())
      continue;
    for (unsigned i : {0, 1})
      if (graph.operand(next, i) == port && isInvariant(graph.operand(next, 1 - i), theta))
        return Counter{port, graph.operand(next, 1 - i), value == next};
  }
  return std::nullopt;
}

/// The one gamma of a body that has no effects, and the one exit that leaves it.
std::optional<std::pair<Value, Value>> onlyTest(const Graph &graph, Value theta) {
  NodeRange body = graph.region(theta);
  Value gamma, leave;
  unsigned size = 0;
  for (Value id : llvm::drop_begin(body)) {
    Op op = graph[id].op;
    size += op == Op::Debug ? 0 : 1;
    bool leaves = op == Op::Exit && !body.contains(graph.targetOf(id));
    if (size > maxLoopNodes || op == Op::Theta || (has(op, trait::Gamma) && (op != Op::If || gamma)) ||
        (!has(op, trait::Label) && (graph[id].effects & effect::Observable)) || (leaves && leave))
      return std::nullopt;
    gamma = op == Op::If ? id : gamma;
    leave = leaves ? id : leave;
  }
  return gamma && leave && graph.regionOf(gamma) == theta ? std::optional(std::pair(gamma, leave)) : std::nullopt;
}

std::optional<Count> countOf(const Graph &graph, Value theta) {
  auto test = graph.operands(theta).size() == 2 ? onlyTest(graph, theta) : std::nullopt;
  Value comparison = test ? graph.operand(test->first, 0) : Value();
  if (!graph.is(comparison, Op::ICmp))
    return std::nullopt;
  Value leave = test->second, value = graph.operand(comparison, 0), limit = graph.operand(comparison, 1);
  Predicate predicate = graph[comparison].predicate();
  if (graph.regionOf(leave) == test->first.next())
    predicate = CmpInst::getInversePredicate(predicate);
  else if (graph.regionOf(leave) == theta)
    return std::nullopt;
  if (isInvariant(value, theta)) {
    std::swap(value, limit);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  std::optional<Counter> counter = counterOf(graph, theta, value);
  const APInt *step = counter ? graph.integer(counter->step) : nullptr;
  // A step of one cannot jump over its limit.
  bool isExact =
      step && (step->isOne() ? llvm::ICmpInst::isLT(predicate) || predicate == CmpInst::ICMP_NE
                             : step->isAllOnes() && (llvm::ICmpInst::isGT(predicate) || predicate == CmpInst::ICMP_NE));
  auto isKnown = [&](Value port) {
    return isInvariant(graph.passed(leave, port), theta) || counterOf(graph, theta, graph.passed(leave, port));
  };
  if (!isExact || !isInvariant(limit, theta) || !llvm::all_of(graph.outputs(graph.targetOf(leave)), isKnown))
    return std::nullopt;
  return Count{*counter, predicate, limit, leave};
}

class Closer final : public Rewriter {
public:
  Closer(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Count> &counts)
      : Rewriter(source, builder), counts(counts) {}

private:
  Value firstOf(const Counter &counter) {
    Value input = map(source.operand(counter.port, 0));
    return counter.isAdvanced ? builder.binary(Op::Add, input, map(counter.step)) : input;
  }

  void visitLabel(Value label) override {
    auto found = counts.find(label);
    if (found == counts.end() || !builder.isReachable())
      return Rewriter::visitLabel(label);
    const Count &count = found->second;
    builder.location = source[count.leave].location;
    Value first = builder.freeze(firstOf(count.counter)), limit = builder.freeze(map(count.limit));
    Value distance = source.integer(count.counter.step)->isOne() ? builder.binary(Op::Sub, limit, first)
                                                                 : builder.binary(Op::Sub, first, limit);
    Value repeats = builder.select(builder.compare(count.predicate, first, limit), distance,
                                   builder.context().zero(source.typeOf(count.limit)));
    SmallVector<Value, 4> passed;
    for (Value port : source.outputs(source.targetOf(count.leave))) {
      Value value = source.passed(count.leave, port);
      std::optional<Counter> counter = counterOf(source, label, value);
      if (!counter) {
        passed.push_back(map(value));
        continue;
      }
      // A step that was never taken may be poison.
      Value moved =
          builder.binary(Op::Mul, builder.resize(repeats, source[port].type), builder.freeze(map(counter->step)));
      passed.push_back(builder.binary(Op::Add, firstOf(*counter), moved));
    }
    builder.jump(labelOf(source.targetOf(count.leave)), passed);
  }

  const llvm::DenseMap<Value, Count> &counts;
};

} // namespace

Progress closeCountedLoops(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  llvm::DenseMap<Value, Count> counts;
  for (Value id : graph.all())
    if (std::optional<Count> count = graph.is(id, Op::Theta) ? countOf(graph, id) : std::nullopt;
        count && permit({graph, id}, "replaced {0} by its last values"))
      counts.try_emplace(id, *count);
  if (counts.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Closer(graph, builder, counts).rewrite());
  return Progress::Open;
}

} // namespace weir
