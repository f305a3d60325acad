#include "weir/analysis/frequency.h"

#include <llvm/IR/ProfDataUtils.h>

#include <numeric>

namespace weir {

static constexpr float iterations = 8, maxFrequency = 4096;
static constexpr float doomedShare = 1e-4F, leavingShare = 1 / iterations;
/// A few cases of a large switch take most of the time, and nothing says which.
static constexpr float leastCaseShare = 0.125F;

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
      Value exit = loop ? graph.immediateExit(arm) : Value();
      share = isDoomed[arm] || graph.is(arm.next(), Op::LandingPad)        ? doomedShare
              : exit && !graph.region(loop).contains(graph.targetOf(exit)) ? leavingShare
                                                                           : 1;
    }
  float total = std::max(std::accumulate(shares.begin(), shares.end(), 0.0F), doomedShare);
  for (float &share : shares)
    share = !isMeasured && share == 1 ? std::max(share / total, leastCaseShare) : share / total;
  return shares;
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
      byLabel[id] = std::min(byLabel[graph.runOf(id)] * iterations, maxFrequency);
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
