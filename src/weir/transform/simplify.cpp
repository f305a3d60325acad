#include "weir/transform/simplify.h"

#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/builder/fold/fold.h"
#include "weir/transform/size.h"

namespace weir {

/// The most instructions that threading copies for one exit, and the most that selects may add to a path.
static constexpr unsigned maxThreadedSize = 6;
static constexpr unsigned maxSpeculatedSize = 3;
/// How many labels a look ahead passes, and how deep it evaluates an expression.
static constexpr unsigned maxLookAhead = 8, maxLabelsThreadedFar = 1024;
static constexpr unsigned maxPredictionDepth = 4;

Simplifier::Simplifier(const Graph &source, Builder &builder) : Rewriter(source, builder) {
  if (!source.slots().empty() && &source.function() == &builder.draft.function())
    pointers.emplace(source);
}

Progress Simplifier::run(Symbol &lambda) {
  lambda.setGraph(rewrite());
  return builder.openings != 0 ? Progress::Open : Progress::Settled;
}

Node Simplifier::adapt(Value id) {
  Node node = source[id];
  if (node.op == Op::Slot && pointers && !(*pointers)[id].isCaptured())
    node.flags |= flag::uncaptured;
  return node;
}

void Simplifier::visit(Value node) {
  Op op = source[node].op;
  if (builder.simplifies() &&
      ((op == Op::Exit && mayThread() && thread(node)) || (op == Op::If && !threadsFar && flatten(node))))
    ++builder.openings;
  else
    Rewriter::visit(node);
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
      if (size > budget || !isCopyable(source, last))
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

/// Copies the run that an exit leads to, if that pays. Returns the node to go on with, or else the exit.
Value Simplifier::threadOnce(Value exit) {
  Value label = source.targetOf(exit);
  if (source.is(label, Op::Theta) || source.operands(label).size() < 2)
    return exit;
  SmallVector<Value, 8> passed;
  for (Value port : source.outputs(label))
    passed.push_back(peek(source.passed(exit, port)));
  if (!decidesGamma(label, passed, maxThreadedSize))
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
  if (builder.isReachable())
    source.is(next, Op::Exit) && source.is(source.targetOf(next), Op::Theta) ? visit(next) : Rewriter::visit(next);
  return true;
}

bool Simplifier::flatten(Value gamma) {
  std::array<NodeRange, 2> arms;
  unsigned size = 0;
  for (auto [run, arm] : llvm::zip(arms, source.arms(gamma))) {
    run = {arm.next(), arm.next()};
    for (; !source.is(run.last, Op::Exit); run.last = run.last.next())
      if (source[run.last].effects != 0 || (size += sizeOf(source, run.last)) > maxSpeculatedSize ||
          has(source[run.last].op, trait::Label) || source.is(run.last, Op::SDiv) || source.is(run.last, Op::UDiv) ||
          source.is(run.last, Op::FDiv) || source.is(run.last, Op::FRem))
        return false;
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
  if (condition.isConstant())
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
  if (source.is(site, Op::Invoke) && builder.simplifies() && onlyResumes(source.region(site.next()).last)) {
    ++builder.openings;
    return nullptr;
  }
  return Rewriter::unwindOf(site, storage);
}

Progress simplify(Workspace &workspace, Symbol &lambda) {
  Builder builder(*lambda.graph, workspace.analyses);
  return Simplifier(*lambda.graph, builder).run(lambda);
}

} // namespace weir
