#include "weir/transform/builder/weights.h"

#include "weir/graph/call.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>
#include <numeric>

namespace weir {

/// The weights that LLVM gives to the expected arm and to each other.
static constexpr uint32_t likelyWeight = 2000, unlikelyWeight = 1;
/// An arm that is taken less than once in this many times is cold.
static constexpr uint64_t coldRatio = 50;

void addExpectedWeights(const Graph &graph, Value gamma, Node &copy) {
  if (copy.op != Op::If && copy.op != Op::Switch)
    return;
  Value selector = graph.operand(gamma, 0);
  const APInt *bound = graph.is(selector, Op::ICmp) ? graph.integer(graph.operand(selector, 1)) : nullptr;
  Value hint = bound ? graph.operand(selector, 0) : selector;
  llvm::Intrinsic::ID id =
      graph.is(hint, Op::Call) ? CallView(graph, hint).intrinsic() : llvm::Intrinsic::not_intrinsic;
  if ((id != llvm::Intrinsic::expect && id != llvm::Intrinsic::expect_with_probability) ||
      !graph.integer(graph.operand(hint, 1)) || copy.metadata(llvm::LLVMContext::MD_prof))
    return;
  APInt expected = *graph.integer(graph.operand(hint, 1));
  if (bound)
    expected = APInt(1, llvm::ICmpInst::compare(expected, *bound, graph[selector].predicate()) ? 1 : 0);

  size_t count = copy.op == Op::If ? 2 : copy.cases().size() + 1, likely = 0;
  if (copy.op == Op::If)
    likely = copy.armFor(expected);
  else
    likely = (1 + (llvm::find_if(copy.cases(), [&](auto &each) { return each.value->getValue() == expected; }) -
                   copy.cases().begin())) %
             count;
  SmallVector<uint32_t, 2> weights(count, unlikelyWeight);
  weights[likely] = likelyWeight;
  if (id == llvm::Intrinsic::expect_with_probability) {
    double probability = graph.constant<llvm::ConstantFP>(graph.operand(hint, 2))->getValueAPF().convertToDouble();
    auto scaled = [](double share) { return uint32_t(std::ceil(share * (INT32_MAX - 1)) + 1); };
    llvm::fill(weights, scaled((1 - probability) / double(std::max<size_t>(count - 1, 1))));
    weights[likely] = scaled(probability);
  }
  copy.attachments =
      graph.context().with(copy.attachments, llvm::LLVMContext::MD_prof,
                           llvm::MDBuilder(graph.context().llvm()).createBranchWeights(weights, /*IsExpected=*/true));
}

SmallVector<bool, 2> findColdArms(const Graph &graph, Value gamma) {
  const Node &node = graph[gamma];
  SmallVector<uint64_t, 2> byArm(graph.arms(gamma).size(), 0);
  SmallVector<uint32_t, 2> weights;
  if ((node.op == Op::If || node.op == Op::Switch) &&
      llvm::extractBranchWeights(node.metadata(llvm::LLVMContext::MD_prof), weights))
    for (auto [successor, weight] : llvm::enumerate(weights))
      byArm[node.op == Op::Switch && successor > 0 ? node.cases()[successor - 1].arm : successor] += weight;
  uint64_t total = std::accumulate(byArm.begin(), byArm.end(), uint64_t(0));
  SmallVector<bool, 2> cold(llvm::map_range(byArm, [&](uint64_t weight) { return weight * coldRatio < total; }));
  if (node.op == Op::Invoke)
    cold[1] = true;
  return cold;
}

} // namespace weir
