#include "weir/transform/scalar/simplify.h"

#include "weir/analysis/cost.h"
#include "weir/builder/fold/fold.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"

namespace weir {

/// The most instructions that threading copies for one exit, and the most that selects may add to a path.
static constexpr unsigned maxThreadedSize = 6;
static constexpr unsigned maxSpeculatedSize = 3;
/// How many labels a look ahead passes.
static constexpr unsigned maxLookAhead = 8, maxLabelsThreadedFar = 1024;

/// Each exit that passes a label by adds an operand to every port of the next.
static constexpr unsigned maxPortsPassedBy = 64;

Progress Simplifier::run(Symbol &lambda) {
  lambda.setGraph(rewrite());
  return builder.followUps != 0 ? Progress::Open : Progress::Settled;
}

void Simplifier::visit(Value node) {
  Op op = source[node].op;
  if (builder.simplifies() && ((op == Op::Exit && mayThread() && thread(node)) ||
                               (op == Op::If && !threadsFar && (flatten(node) || fuseLoopTests(node)))))
    ++builder.followUps;
  else
    Rewriter::visit(node);
  if (op == Op::Slot && builder.simplifies() && !source.analysis<PointerUses>()[node].isCaptured())
    builder.aliases.uncapturedSlots.insert(map(node));
}

/// What the builder knows, of the source's values.
class Simplifier::Known final : public Knowledge {
public:
  explicit Known(const Simplifier &owner) : owner(owner) {}

  Value constantOf(Value value) const override {
    Value copy = owner.peek(value);
    copy = copy ? owner.builder.facts.refine(copy) : copy;
    return copy.isConstant() ? copy : value;
  }

  std::optional<bool> decide(Predicate predicate, Value a, Value b) const override {
    a = owner.peek(a);
    b = owner.peek(b);
    return a && b ? owner.builder.facts.decide(predicate, a, b) : std::nullopt;
  }

private:
  const Simplifier &owner;
};

/// Whether an exit leads through little code to a gamma whose selector is then known.
bool Simplifier::decidesGamma(Value exit) const {
  Known known(*this);
  Way way(source, known);
  unsigned size = 0;
  Value last = exit;
  for (unsigned step = 0; step < maxLookAhead && source.is(last, Op::Exit); ++step) {
    Value label = source.targetOf(last);
    NodeRange run = source.straightRun(label);
    if (source.is(label, Op::Theta) ||
        (!source.is(run.last, Op::Exit) && !source.is(run.last, Op::If) && !source.is(run.last, Op::Switch)))
      return false;
    for (Value id : run) {
      size += sizeOf(source, id);
      if (size > maxThreadedSize || !allows(source, id, may::Copy))
        return false;
    }
    way.follow(last);
    last = run.last;
  }
  Value arm = source.is(last, Op::Exit) ? Value() : way.follow(last);
  if (!arm)
    return false;
  // A second back edge would make the loop harder for LLVM's vectorizer.
  Value onward = source.is(last, Op::If) ? source.immediateExit(arm) : Value();
  return threadsFar || !onward || !source.is(source.targetOf(onward), Op::Theta);
}

/// Whether an exit passes a constant to the port that the next gamma chooses by. Only remarks ask.
static bool plainlyDecides(const Graph &graph, Value exit) {
  Value label = graph.targetOf(exit), gamma = graph.straightRun(label).last;
  Value selector = graph.is(gamma, Op::If) || graph.is(gamma, Op::Switch) ? graph.operand(gamma, 0) : Value();
  if (graph.is(selector, Op::ICmp) && graph.integer(graph.operand(selector, 1)))
    selector = graph.operand(selector, 0);
  return graph.outputs(label).contains(selector) && graph.integer(graph.passed(exit, selector));
}

/// Copies the run that an exit leads to, if that pays. Returns the node to go on with, or else the exit.
Value Simplifier::threadOnce(Value exit) {
  Value label = source.targetOf(exit);
  if (source.is(label, Op::Theta) || source.operands(label).size() < 2)
    return exit;
  // A label that only hands its ports on is passed by.
  if (Value onward = source.immediateExit(label); onward && !source.is(source.targetOf(onward), Op::Theta) &&
                                                  !source.outputs(label).empty() &&
                                                  source.outputs(source.targetOf(onward)).size() <= maxPortsPassedBy &&
                                                  permitQuietly({source, exit}, "led {0} past an empty label")) {
    for (auto [port, value] : llvm::zip(source.outputs(label), mapPayload(exit)))
      define(port, value);
    return onward;
  }
  if (!decidesGamma(exit)) {
    if (builder.context().journal && plainlyDecides(source, exit))
      missed({source, exit}, "did not thread {0}: it decides a branch, but the code up to there is too costly to copy");
    return exit;
  }
  if (!permit({source, exit}, "threaded {0} through the branch that it decides"))
    return exit;
  SmallVector<Value, 8> passed = mapPayload(exit);
  allowCopies(label);
  copyRun(label, passed);
  // An arm that only exits is passed at once, while the values of this copy are still known.
  Value last = source.straightRun(label).last;
  const APInt *selector = builder.isReachable() && source.is(last, Op::If)
                              ? source.integer(builder.facts.refine(map(source.operand(last, 0))))
                              : nullptr;
  Value onward = selector ? source.immediateExit(source.arms(last)[source[last].armFor(*selector)]) : Value();
  return onward ? onward : last;
}

bool Simplifier::thread(Value exit) {
  Value next = exit;
  for (unsigned step = 0;
       step < (threadsFar ? maxLabelsThreadedFar : maxLookAhead) && builder.isReachable() && source.is(next, Op::Exit);
       ++step) {
    Value from = std::exchange(next, threadOnce(next));
    if (next == from)
      break;
  }
  if (next == exit)
    return false;
  if (!builder.isReachable())
    return true;
  if (source.is(next, Op::Exit) && source.is(source.targetOf(next), Op::Theta))
    visit(next);
  else
    Rewriter::visit(next);
  return true;
}

bool Simplifier::flatten(Value gamma) {
  std::array<NodeRange, 2> arms;
  unsigned size = 0;
  for (auto [run, arm] : llvm::zip(arms, source.arms(gamma))) {
    run = {arm.next(), arm.next()};
    for (; !source.is(run.last, Op::Exit); run.last = run.last.next()) {
      const Node &node = source[run.last];

      size += sizeOf(source, run.last);
      if (node.effects != 0 || size > maxSpeculatedSize || has(node.op, trait::Label) || isSlow(source, run.last) ||
          !allows(source, run.last, may::Move))
        return false;
    }
  }
  Value label = source.targetOf(arms[0].last);
  if (label != source.targetOf(arms[1].last) || source.is(label, Op::Theta))
    return false;
  for (Value port : source.outputs(label))
    size += source.passed(arms[0].last, port) != source.passed(arms[1].last, port) ? 1 : 0;
  if (size > maxSpeculatedSize + 1 || source[gamma].metadata(llvm::LLVMContext::MD_prof))
    return false;
  if (decidesGamma(arms[0].last) || decidesGamma(arms[1].last))
    return false;
  Value condition = builder.facts.refine(map(source.operand(gamma, 0)));
  if (condition.isConstant() || !permit({source, gamma}, "turned {0} into selects"))
    return false;

  for (NodeRange run : arms)
    for (Value node : source.code(run))
      Rewriter::visit(node);
  SmallVector<Value, 8> merged = mapPayload(arms[0].last);
  builder.location = adapt(gamma).location;
  for (auto [value, other] : llvm::zip(merged, mapPayload(arms[1].last)))
    value = builder.select(condition, value, other);
  builder.jump(labelOf(label), merged);
  return true;
}

namespace {
/// `counter < limit`, where the limit is from before the loop.
struct Bound {
  Value counter, limit;
  Predicate predicate;
};
} // namespace

/// The bound that holds in one arm of an `if` in a theta.
static std::optional<Bound> boundOf(const Graph &graph, Value gamma, unsigned arm, Value theta) {
  Value test = graph.operand(gamma, 0);
  if (!graph.is(test, Op::ICmp) || !graph.typeOf(graph.operand(test, 0))->isIntegerTy())
    return std::nullopt;
  Bound bound{graph.operand(test, 0), graph.operand(test, 1),
              arm == 0 ? graph[test].predicate() : llvm::CmpInst::getInversePredicate(graph[test].predicate())};
  if (llvm::ICmpInst::isGT(bound.predicate))
    bound = {bound.limit, bound.counter, llvm::CmpInst::getSwappedPredicate(bound.predicate)};
  return llvm::ICmpInst::isLT(bound.predicate) && (bound.limit.isConstant() || bound.limit < theta)
             ? std::optional(bound)
             : std::nullopt;
}

/// `while (i < a && i < b)` becomes `while (i < min(a, b))`.
bool Simplifier::fuseLoopTests(Value first) {
  Value theta = source.runOf(first), join = source.joinOf(first);
  if (!source.is(theta, Op::Theta) || source.operands(join).size() != 1 || !source.outputs(join).empty() ||
      source[first].attachments)
    return false;
  NodeRange between = source.straightRun(join);
  Value second = between.last;
  auto isCheap = [&](Value node) { return source.is(node, Op::ICmp) && node == source.operand(second, 0); };
  if (!source.is(second, Op::If) || source[second].attachments || !llvm::all_of(source.code(between), isCheap))
    return false;
  SmallVector<Value, 2> arms = source.arms(first), laterArms = source.arms(second);
  for (unsigned i : {0, 1})
    for (unsigned j : {0, 1}) {
      Value leave = source.immediateExit(arms[i]), stay = source.immediateExit(arms[1 - i]),
            leaveLater = source.immediateExit(laterArms[j]);
      Value target = leave ? source.targetOf(leave) : Value();
      if (!stay || !leaveLater || source.targetOf(stay) != join || target != source.targetOf(leaveLater) ||
          source.region(theta).contains(target) || !llvm::all_of(source.outputs(target), [&](Value port) {
            return source.passed(leave, port) == source.passed(leaveLater, port);
          }))
        continue;
      std::optional<Bound> a = boundOf(source, first, 1 - i, theta), b = boundOf(source, second, 1 - j, theta);
      if (!a || !b || a->counter != b->counter || a->predicate != b->predicate ||
          !permit({source, theta}, "fused two tests of {0}"))
        return false;
      for (Value node : between)
        Rewriter::visit(node);
      builder.location = adapt(first).location;
      auto pick = llvm::CmpInst::isSigned(a->predicate) ? llvm::Intrinsic::smin : llvm::Intrinsic::umin;
      Value nearer = builder.intrinsic(pick, source.typeOf(a->limit), {map(a->limit), builder.freeze(map(b->limit))});
      builder.branch(adapt(first), builder.compare(a->predicate, map(a->counter), nearer),
                     {labelOf(laterArms[1 - j]), labelOf(laterArms[j])});
      return true;
    }
  return false;
}

bool Simplifier::onlyResumes(Value invoke) const {
  Value pad = source.landingPadOf(invoke), label = source.unwindArmOf(invoke);
  if (source[pad].operandCount != 1)
    return false;
  auto endsSlots = [&](Value id) {
    return source.is(id, Op::FrameJoin) || (source.is(id, Op::Call) && CallView(source, id).isLifetimeMarker());
  };
  Way way(source);
  for (unsigned step = 0; step < maxLookAhead && label; ++step) {
    NodeRange run = source.straightRun(label);
    if (!llvm::all_of(source.code(run), endsSlots))
      return false;
    if (source.is(run.last, Op::Resume))
      return way.resolve(source.operand(run.last, 0)) == pad;
    label = way.follow(run.last);
  }
  return false;
}

const Builder::Unwind *Simplifier::unwindOf(Value site, Builder::Unwind &storage) {
  if (source.is(site, Op::Invoke) && builder.simplifies() && onlyResumes(site)) {
    ++builder.followUps;
    return nullptr;
  }
  return Rewriter::unwindOf(site, storage);
}

Progress passes::simplify(Workspace &workspace, Symbol &lambda) {
  Builder builder(*lambda.graph, workspace.analyses);
  return Simplifier(*lambda.graph, builder).run(lambda);
}

} // namespace weir
