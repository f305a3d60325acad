#include "weir/analysis/frequency.h"

#include "weir/analysis/loops.h"

#include <llvm/IR/ProfDataUtils.h>

#include <numeric>

namespace weir {

static constexpr float iterations = 8, maxFrequency = 4096;
static constexpr float doomedShare = 1e-4F, leavingShare = 1 / iterations;
/// A few cases of a large switch take most of the time, and nothing says which.
static constexpr float leastCaseShare = 0.125F;

static bool entersRotatedLoop(const Graph &graph, Value arm) {
  Value exit = graph.immediateExit(arm), label = exit ? graph.targetOf(exit) : arm;
  Value last = graph.straightRun(label).last;
  return graph.predecessors(label).size() == 1 && graph.is(last, Op::Theta) && isTestedAtEnd(graph, last);
}

void Frequencies::findDoomed() {
  for (uint32_t i = graph.size(); i-- > 0;) {
    Value label = Value::node(i);
    if (!has(graph[label].op, trait::Label) || (label != Graph::entry && graph.predecessors(label).empty()))
      continue;
    Value last = graph.straightRun(label).last;
    isDoomed[label] = !graph.is(last, Op::Return) &&
                      llvm::all_of(graph.successors(last), [&](Value next) { return next > label && isDoomed[next]; });
  }
}

SmallVector<float, 2> Frequencies::sharesOf(Value gamma, ArrayRef<Value> arms, Value loop) const {
  const Node &node = graph[gamma];
  SmallVector<float, 2> shares(arms.size(), 0);
  SmallVector<uint32_t, 2> weights;
  bool isMeasured = (node.op == Op::If || node.op == Op::Switch) &&
                    llvm::extractBranchWeights(node.metadata(llvm::LLVMContext::MD_prof), weights);
  for (auto [successor, weight] : llvm::enumerate(weights))
    shares[node.op == Op::Switch && successor > 0 ? node.cases()[successor - 1].arm : successor] += float(weight);
  if (!isMeasured)
    for (auto [arm, share] : llvm::zip(arms, shares)) {
      share = isDoomed[arm] || graph.is(arm.next(), Op::LandingPad) ? doomedShare
              : loop && leavesLoop(graph, arm, loop)                ? leavingShare
                                                                    : 1;
    }
  // The test that guards a rotated loop was the loop's own, and is as likely to pass.
  if (!isMeasured && node.op == Op::If && shares[0] == shares[1])
    if (bool first = entersRotatedLoop(graph, arms[0]); first != entersRotatedLoop(graph, arms[1]))
      shares[first ? 1 : 0] = leavingShare;
  float total = std::max(std::accumulate(shares.begin(), shares.end(), 0.0F), doomedShare);
  for (float &share : shares)
    share = !isMeasured && share == 1 ? std::max(share / total, leastCaseShare) : share / total;
  return shares;
}

/// A profile tells by the weights of the loop's first test.
float Frequencies::iterationsOf(Value theta) const {
  Value test = graph.straightRun(theta).last;
  if (!graph.is(test, Op::If) || !graph.function().hasProfileData() ||
      !graph[test].metadata(llvm::LLVMContext::MD_prof))
    return iterations;
  SmallVector<Value, 2> arms = graph.arms(test);
  for (auto [arm, share] : llvm::zip(arms, sharesOf(test, arms, theta)))
    if (share > 0 && leavesLoop(graph, arm, theta))
      return 1 / share;
  return iterations;
}

Frequencies::Frequencies(const Graph &graph) : graph(graph), byLabel(graph.size(), 0), isDoomed(graph.size(), false) {
  findDoomed();
  byLabel[Graph::entry] = 1;
  SmallVector<Value, 8> loops;
  for (Value id : llvm::drop_begin(graph.all())) {
    while (!loops.empty() && !graph.region(loops.back()).contains(id))
      loops.pop_back();
    Op op = graph[id].op;
    if (op == Op::Theta) {
      byLabel[id] = std::min(ofEntering(id) * iterationsOf(id), maxFrequency);
      loops.push_back(id);
    } else if (has(op, trait::Gamma)) {
      SmallVector<Value, 2> arms = graph.arms(id);
      for (auto [arm, share] : llvm::zip(arms, sharesOf(id, arms, loops.empty() ? Value() : loops.back())))
        byLabel[arm] = of(id) * share;
    } else if (op == Op::Handler || op == Op::Join) {
      for (Value exit : graph.operands(id))
        byLabel[id] += of(exit);
      byLabel[id] = std::min(byLabel[id], byLabel[graph.runOf(graph.ownerOf(id))]);
    }
  }
}

} // namespace weir
