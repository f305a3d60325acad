#include "weir/analysis/frequency.h"

#include "weir/analysis/loops.h"
#include "weir/analysis/weights.h"

#include <llvm/IR/ProfDataUtils.h>

#include <numeric>

namespace weir {

static constexpr float iterations = 8, maxFrequency = 4096;
/// A loop that chooses among many arms is taken for an interpreter, which runs for long.
static constexpr float dispatchIterations = 64;
static constexpr unsigned minDispatchArms = 24;
static constexpr double maxMeasuredIterations = 1e6, maxMeasuredFrequency = 1e12;
/// How many loops an exit may leave and still count for all of their iterations.
static constexpr unsigned maxLoopsLeft = 16;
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
  // A graph that is fresh from lifting has its hints still as calls.
  Node node = graph[gamma];
  addExpectedWeights(graph, gamma, node);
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

float Frequencies::guessIterations(Value theta) const {
  return graph.analysis<Loops>()[theta].mostArms >= minDispatchArms ? dispatchIterations : iterations;
}

void Frequencies::shareOut(Value gamma) {
  SmallVector<Value, 2> arms = graph.arms(gamma);
  for (auto [arm, share] : llvm::zip(arms, sharesOf(gamma, arms, graph.analysis<Loops>().innermostAround(gamma))))
    byLabel[arm] = of(gamma) * share;
}

void Frequencies::guess() {
  for (Value id : llvm::drop_begin(graph.all())) {
    Op op = graph[id].op;
    if (op == Op::Theta) {
      byLabel[id] = std::min(ofEntering(id) * guessIterations(id), maxFrequency);
    } else if (has(op, trait::Gamma)) {
      shareOut(id);
    } else if (op == Op::Handler || op == Op::Join) {
      for (Value exit : graph.operands(id))
        byLabel[id] += of(exit);
      byLabel[id] = std::min(byLabel[id], byLabel[graph.runOf(graph.ownerOf(id))]);
    }
  }
}

/// A loop runs as many times as it takes for all that enters it to leave. So the first sweep counts one iteration of
/// each, and the second multiplies.
void Frequencies::measure() {
  const auto &loops = graph.analysis<Loops>();
  llvm::SmallDenseMap<Value, double, 8> iterationsOf;
  auto flowThrough = [&](Value exit, Value home) {
    double flow = of(exit);
    Value theta = loops.innermostAround(exit);
    for (unsigned left = 0; theta != home && left < maxLoopsLeft; ++left, theta = loops[theta].parent)
      flow *= iterationsOf.lookup(theta);
    return flow;
  };
  SmallVector<Value, 8> open;
  for (Value id : llvm::drop_begin(graph.all())) {
    if (!open.empty() && id == graph.region(open.back()).last) {
      Value theta = open.pop_back_val();
      double repeated = 0;
      for (Value repeat : graph.operands(theta).drop_front())
        repeated += flowThrough(repeat, theta);
      iterationsOf[theta] = of(theta) > 0 ? 1 / std::max(1 - repeated / of(theta), 1 / maxMeasuredIterations) : 1;
    }
    Op op = graph[id].op;
    if (op == Op::Theta) {
      byLabel[id] = ofEntering(id);
      open.push_back(id);
    } else if (has(op, trait::Gamma)) {
      shareOut(id);
    } else if (op == Op::Handler || op == Op::Join) {
      for (Value exit : graph.operands(id))
        byLabel[id] += float(flowThrough(exit, open.empty() ? Value() : open.back()));
      byLabel[id] = std::min(byLabel[id], byLabel[graph.runOf(graph.ownerOf(id))]);
    }
  }
  for (const Loop &loop : loops.all())
    iterationsOf[loop.theta] =
        std::min(iterationsOf.lookup(loop.theta) * iterationsOf.lookup_or(loop.parent, 1), maxMeasuredFrequency);
  for (Value id : graph.all())
    if (has(graph[id].op, trait::Label))
      byLabel[id] *= float(iterationsOf.lookup_or(graph.is(id, Op::Theta) ? id : loops.innermostAround(id), 1));
}

Frequencies::Frequencies(const Graph &graph) : graph(graph), byLabel(graph.size(), 0), isDoomed(graph.size(), false) {
  findDoomed();
  byLabel[Graph::entry] = 1;
  if (graph.function().hasProfileData())
    measure();
  else
    guess();
}

} // namespace weir
