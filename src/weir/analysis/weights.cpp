#include "weir/analysis/weights.h"

#include "weir/graph/call.h"

#include <llvm/IR/MDBuilder.h>

#include <cmath>

namespace weir {

/// The weights that LLVM gives to the expected arm and to each other.
static constexpr uint32_t likelyWeight = 2000, unlikelyWeight = 1;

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

} // namespace weir
