// Joins a chain of tests, each of which runs only if the one before has failed, with only arithmetic between them:
//  - tests of one value for constants become a switch;
//  - tests of one word under masks, which all lead to the same place, become one test.
#include "weir/builder/fold/fold.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using llvm::CmpInst;

constexpr size_t minCases = 3, maxNodesBetween = 4;

/// An `if` on `value == constant`.
struct Test {
  Value gamma, value;
  llvm::ConstantInt *constant;
  Value equal, unequal; ///< Its arms.
};

struct Chain {
  SmallVector<Test, 4> tests;
  SmallVector<Value, 4> between = {};
  bool isMasked = false;
};

std::optional<Test> testOf(const Graph &graph, Value gamma) {
  Value comparison = graph.is(gamma, Op::If) && !graph[gamma].attachments ? graph.operand(gamma, 0) : Value();
  if (!graph.is(comparison, Op::ICmp) || !CmpInst::isEquality(graph[comparison].predicate()) ||
      !graph.integer(graph.operand(comparison, 1)))
    return std::nullopt;
  SmallVector<Value, 2> arms = graph.arms(gamma);
  unsigned equal = graph[comparison].predicate() == CmpInst::ICMP_EQ ? 0 : 1;
  return Test{gamma, graph.operand(comparison, 0), graph.constant<llvm::ConstantInt>(graph.operand(comparison, 1)),
              arms[equal], arms[1 - equal]};
}

/// The test that only an arm leads to. Adds the nodes on the way, which may all run earlier.
std::optional<Test> nextTest(const Graph &graph, Value arm, SmallVectorImpl<Value> &between) {
  Value exit = graph.immediateExit(arm), label = exit ? graph.targetOf(exit) : arm;
  if (graph.predecessors(label).size() != 1 || graph.is(label, Op::Theta) || !graph.outputs(label).empty())
    return std::nullopt;
  NodeRange run = graph.straightRun(label);
  for (Value id : graph.code(run)) {
    if (graph[id].effects != 0 || between.size() == maxNodesBetween ||
        !llvm::is_contained({Op::ICmp, Op::And, Op::Xor, Op::LShr, Op::Trunc, Op::ZExt}, graph[id].op))
      return std::nullopt;
    between.push_back(id);
  }
  return testOf(graph, run.last);
}

bool leadToSamePlace(const Graph &graph, Value a, Value b) {
  Value first = graph.immediateExit(a), second = graph.immediateExit(b);
  return first && second && graph.targetOf(first) == graph.targetOf(second) &&
         llvm::all_of(graph.outputs(graph.targetOf(first)),
                      [&](Value port) { return graph.passed(first, port) == graph.passed(second, port); });
}

/// Whether both ask if some bits of the same word are all clear.
bool testSameWord(const Graph &graph, const Test &a, const Test &b) {
  return a.constant->isZero() && b.constant->isZero() &&
         BitField(graph, a.value).source == BitField(graph, b.value).source &&
         leadToSamePlace(graph, a.unequal, b.unequal);
}

std::optional<Chain> findChain(const Graph &graph, const Test &first, bool isMasked) {
  Chain chain{.tests = {first}, .isMasked = isMasked};
  llvm::SmallPtrSet<llvm::ConstantInt *, 8> constants{first.constant};
  while (true) {
    SmallVector<Value, maxNodesBetween> between;
    std::optional<Test> next =
        nextTest(graph, isMasked ? chain.tests.back().equal : chain.tests.back().unequal, between);
    if (!next || !(isMasked ? testSameWord(graph, first, *next)
                            : next->value == first.value && constants.insert(next->constant).second))
      break;
    chain.tests.push_back(*next);
    chain.between.append(between);
  }
  return chain.tests.size() >= (isMasked ? 2 : minCases) ? std::optional(chain) : std::nullopt;
}

class ChainJoiner final : public Rewriter {
public:
  ChainJoiner(const Graph &source, Builder &builder, const llvm::DenseMap<Value, Chain> &chains)
      : Rewriter(source, builder), chains(chains) {}

private:
  void visit(Value id) override {
    auto found = source.is(id, Op::If) ? chains.find(id) : chains.end();
    if (found == chains.end())
      return Rewriter::visit(id);
    for (Value node : found->second.between)
      Rewriter::visit(node);
    builder.location = source[id].location;
    if (found->second.isMasked)
      testOnce(found->second.tests);
    else
      makeSwitch(found->second.tests);
  }

  void testOnce(ArrayRef<Test> tests) {
    BitField all(source, tests[0].value);
    for (const Test &test : tests)
      all.mask |= BitField(source, test.value).mask;
    // Bits that only a later test looks at may be undefined.
    Value bits = builder.binary(Op::And, builder.freeze(map(all.source)), all.mask);
    builder.branch(source[tests[0].gamma],
                   builder.compare(CmpInst::ICMP_EQ, bits, builder.context().zero(source.typeOf(all.source))),
                   {labelOf(tests.back().equal), labelOf(tests[0].unequal)});
  }

  void makeSwitch(ArrayRef<Test> tests) {
    SmallVector<Label, 8> arms{labelOf(tests.back().unequal)};
    SmallVector<Cases::Case, 8> cases;
    Value latest;
    for (const Test &test : tests) {
      if (!latest || !leadToSamePlace(source, latest, test.equal)) {
        latest = test.equal;
        arms.push_back(labelOf(latest));
      }
      cases.push_back({test.constant, uint32_t(arms.size() - 1)});
    }
    Context &context = builder.context();
    builder.branch({.op = Op::Switch,
                    .payload = context.keep(Cases{context.keepAll<Cases::Case>(cases)}),
                    .location = builder.location},
                   map(tests[0].value), arms);
  }

  const llvm::DenseMap<Value, Chain> &chains;
};

} // namespace

Progress passes::chains(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseMap<Value, Chain> chains;
  llvm::DenseSet<Value> taken;
  for (Value id : graph.isStraight() ? NodeRange() : graph.all()) {
    std::optional<Test> first = testOf(graph, id);
    if (!first || taken.contains(id))
      continue;
    std::optional<Chain> chain = findChain(graph, *first, /*isMasked=*/false);
    // A sanitizer would report bits that are not initialized, and that the program never came to test.
    if (!chain && !workspace.isChecked(graph.function()))
      chain = findChain(graph, *first, /*isMasked=*/true);
    if (!chain || !permit({graph, id}, "joined {0} with the tests that follow it"))
      continue;
    for (const Test &test : chain->tests)
      taken.insert(test.gamma);
    chains.try_emplace(id, std::move(*chain));
  }
  if (chains.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(ChainJoiner(graph, builder, chains).rewrite());
  return Progress::Settled;
}

} // namespace weir
