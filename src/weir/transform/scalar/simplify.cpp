#include "weir/transform/scalar/simplify.h"

#include "weir/analysis/cost.h"
#include "weir/builder/fold/fold.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"

namespace weir {

/// The most instructions that threading copies for one exit, and the most that selects may add to a path.
static constexpr unsigned maxThreadedSize = 6;
static constexpr unsigned maxSpeculatedSize = 3;
/// How many labels a look ahead passes, and how deep it evaluates an expression.
static constexpr unsigned maxLookAhead = 8, maxLabelsThreadedFar = 1024;
static constexpr unsigned maxPredictionDepth = 4;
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

/// What a value of a label's run would be if the label were reached from here with `passed`, or nothing.
Value Simplifier::predict(Value value, Value label, ArrayRef<Value> passed, unsigned depth) const {
  if (value.isConstant() || value < label || source.outputs(label).contains(value)) {
    Value known = value.isConstant() || value < label ? peek(value) : passed[value.index() - label.index() - 1];
    return known ? builder.facts.refine(known) : known;
  }
  const Node &node = source[value];
  if (node.effects != 0 || depth == maxPredictionDepth || node.op == Op::Call)
    return {};
  SmallVector<Value, 3> operands;
  for (Value operand : source.operands(value))
    if (!operands.emplace_back(predict(operand, label, passed, depth + 1)))
      return {};
  if (Value constant = foldConstants(builder.draft, node, operands))
    return constant;
  if (node.op == Op::ICmp && !node.type->isVectorTy())
    if (std::optional<bool> result = builder.facts.decide(node.predicate(), operands[0], operands[1]))
      return builder.context().boolean(*result);
  return {};
}

/// Whether, reached with `passed`, a label leads through little code to a gamma with a known selector.
bool Simplifier::decidesGamma(Value label, ArrayRef<Value> passed, unsigned budget) const {
  SmallVector<Value, 8> known(passed);
  for (unsigned step = 0; step < maxLookAhead && !source.is(label, Op::Theta); ++step) {
    Value last = source.outputs(label).last;
    for (; !has(source[last].op, trait::Label | trait::Gamma | trait::End); last = last.next()) {
      unsigned size = sizeOf(source, last);
      if (size > budget || !allows(source, last, may::Copy))
        return false;
      budget -= size;
    }
    if (source.is(last, Op::If) || source.is(last, Op::Switch)) {
      const APInt *selector = source.integer(predict(source.operand(last, 0), label, known, 0));
      if (!selector)
        return false;
      // A second back edge would make the loop harder for LLVM's vectorizer.
      Value exit =
          source.is(last, Op::If) ? source.immediateExit(source.arms(last)[source[last].armFor(*selector)]) : Value();
      return threadsFar || !exit || !source.is(source.targetOf(exit), Op::Theta);
    }
    if (!source.is(last, Op::Exit) || step + 1 == maxLookAhead)
      return false;
    SmallVector<Value, 8> onward;
    for (Value port : source.outputs(source.targetOf(last)))
      onward.push_back(predict(source.passed(last, port), label, known, 0));
    known = std::move(onward);
    label = source.targetOf(last);
  }
  return false;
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
  SmallVector<Value, 8> passed;
  for (Value port : source.outputs(label))
    passed.push_back(peek(source.passed(exit, port)));
  if (!decidesGamma(label, passed, maxThreadedSize)) {
    if (builder.context().journal && plainlyDecides(source, exit))
      missed({source, exit}, "did not thread {0}: it decides a branch, but the code up to there is too costly to copy");
    return exit;
  }
  if (!permit({source, exit}, "threaded {0} through the branch that it decides"))
    return exit;
  passed = mapPayload(exit);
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
      bool isSlow = node.op == Op::SDiv || node.op == Op::UDiv || node.op == Op::FDiv || node.op == Op::FRem;
      size += sizeOf(source, run.last);
      if (node.effects != 0 || size > maxSpeculatedSize || has(node.op, trait::Label) || isSlow ||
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
  for (NodeRange run : arms) {
    SmallVector<Value, 8> passed;
    for (Value port : source.outputs(label))
      passed.push_back(source.passed(run.last, port).isConstant() ? source.passed(run.last, port) : Value());
    if (decidesGamma(label, passed, maxThreadedSize))
      return false;
  }
  Value condition = builder.facts.refine(map(source.operand(gamma, 0)));
  if (condition.isConstant() || !permit({source, gamma}, "turned {0} into selects"))
    return false;

  for (NodeRange run : arms)
    for (Value node : run)
      if (!source.is(node, Op::Debug))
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
  auto isCheap = [&](Value node) {
    return source.is(node, Op::Debug) || (source.is(node, Op::ICmp) && node == source.operand(second, 0));
  };
  if (!source.is(second, Op::If) || source[second].attachments || !llvm::all_of(between, isCheap))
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

bool Simplifier::onlyResumes(Value arm) const {
  Value exception = arm.next();
  if (source[exception].operandCount != 1)
    return false;
  Value node = exception.next();
  for (unsigned step = 0; step < maxLookAhead; ++step) {
    while (source.is(node, Op::Debug) || source.is(node, Op::FrameJoin) ||
           (source.is(node, Op::Call) && CallView(source, node).isLifetimeMarker()))
      node = node.next();
    if (!source.is(node, Op::Exit))
      return source.is(node, Op::Resume) && source.operand(node, 0) == exception;
    exception = source.carriedBy(node, exception);
    node = source.outputs(source.targetOf(node)).last;
  }
  return false;
}

const Builder::Unwind *Simplifier::unwindOf(Value site, Builder::Unwind &storage) {
  if (source.is(site, Op::Invoke) && builder.simplifies() && onlyResumes(source.unwindArmOf(site))) {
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
