#include "fixture.h"

#include "weir/graph/draft.h"
#include "weir/graph/effects.h"

namespace weir {
namespace {

/// Drafts a body for `@f`.
struct DraftTest : ModuleTest {
  DraftTest() : ModuleTest("declare i32 @f(i1, i1, i32, ptr)") {}

  Node withEffects(Node node, ArrayRef<Value> operands) const {
    node.effects = effectsOf(draft, node, operands);
    return node;
  }
  Value append(const Node &node, ArrayRef<Value> operands) {
    return draft.append(withEffects(node, operands), operands);
  }
  Value number(int64_t value) { return context.integer(i32, value); }
  Value increment(Value value) { return append({.op = Op::Add, .type = i32}, {value, number(1)}); }
  Value load() { return append({.op = Op::Load, .type = i32}, pointer); }
  void store(Value value) { append({.op = Op::Store}, {value, pointer}); }

  void branch(Value condition, BlockId ifTrue, BlockId ifFalse) {
    BlockId from = draft.current();
    draft.close(withEffects({.op = Op::If}, condition), condition);
    draft.addEdge(from, ifTrue);
    draft.addEdge(from, ifFalse);
  }

  /// Returns from the open block and seals the draft.
  Graph finish(Value result, Draft::DeadNodes dead = Draft::DeadNodes::Remove) {
    draft.close(withEffects({.op = Op::Return}, result), result);
    Graph graph = draft.seal(dead);
    EXPECT_EQ(faultOf(graph), "");
    return graph;
  }

  static Value resultOf(const Graph &graph) { return graph.operand(only(graph, Op::Return), 0); }

  Context context{*module};
  Draft draft{context, *module->getFunction("f")};
  Value first = Draft::parameter(0), second = Draft::parameter(1), x = Draft::parameter(2),
        pointer = Draft::parameter(3);
};

TEST_F(DraftTest, AReadGivesTheLastAssignment) {
  Variable variable = draft.addVariable(number(1));
  draft.assign(variable, number(2));
  Value read = draft.read(variable);
  draft.assign(variable, number(3));
  Graph graph = finish(read);
  EXPECT_EQ(resultOf(graph), number(2));
}

TEST_F(DraftTest, AVariableThatDiffersBetweenArmsBecomesAPort) {
  Variable changed = draft.addVariable(number(1)), constant = draft.addVariable(number(5));
  BlockId then = draft.addBlock(), done = draft.addBlock();
  branch(first, then, done);
  draft.open(then);
  draft.assign(changed, number(2));
  draft.assign(constant, number(5));
  store(x);
  draft.jump(done);
  draft.open(done);
  store(draft.read(constant));
  Graph graph = finish(draft.read(changed));

  Value gamma = only(graph, Op::If), port = only(graph, Op::Port);
  EXPECT_TRUE(graph.outputs(graph.joinOf(gamma)).contains(port));
  EXPECT_EQ(resultOf(graph), port);
  std::vector<Value> exits = nodesOf(graph, Op::Exit);
  ASSERT_EQ(exits.size(), 2U);
  EXPECT_EQ(graph.passed(exits[0], port), number(2));
  EXPECT_EQ(graph.passed(exits[1], port), number(1));
}

TEST_F(DraftTest, ALoopCarriesOnlyWhatChanges) {
  Variable counter = draft.addVariable(number(0)), invariant = draft.addVariable(number(9));
  BlockId loop = draft.addBlock(), done = draft.addBlock();
  draft.jump(loop);
  draft.open(loop);
  draft.assign(counter, increment(draft.read(counter)));
  draft.assign(invariant, draft.read(invariant));
  store(draft.read(counter));
  branch(first, loop, done);
  draft.open(done);
  Graph graph = finish(draft.read(invariant));

  Value theta = only(graph, Op::Theta), port = only(graph, Op::Port);
  EXPECT_TRUE(graph.hasLoops());
  EXPECT_TRUE(graph.outputs(theta).contains(port));
  EXPECT_EQ(graph.operands(port).vec(), (std::vector{number(0), only(graph, Op::Add)}));
  EXPECT_EQ(resultOf(graph), number(9));
}

TEST_F(DraftTest, AValueLeavesNestedLoopsByOnePort) {
  BlockId outer = draft.addBlock(), inner = draft.addBlock(), latch = draft.addBlock(), done = draft.addBlock();
  draft.jump(outer);
  draft.open(outer);
  store(x);
  draft.jump(inner);
  draft.open(inner);
  Value loaded = load();
  branch(first, done, latch);
  draft.open(latch);
  branch(second, inner, outer);
  draft.open(done);
  Graph graph = finish(loaded);

  std::vector<Value> thetas = nodesOf(graph, Op::Theta);
  ASSERT_EQ(thetas.size(), 2U);
  EXPECT_EQ(graph.regionOf(thetas[1]), thetas[0]);
  EXPECT_EQ(graph.regionOf(only(graph, Op::Load)), thetas[1]);
  EXPECT_FALSE(graph.isInScope(only(graph, Op::Load), only(graph, Op::Return)));
  EXPECT_EQ(resultOf(graph), only(graph, Op::Port));
}

TEST_F(DraftTest, GammasNestWhateverTheOrderOfBlocks) {
  BlockId done = draft.addBlock(), innermost = draft.addBlock(), inner = draft.addBlock();
  branch(first, inner, done);
  draft.open(innermost);
  store(x);
  draft.jump(done);
  draft.open(inner);
  branch(second, innermost, done);
  draft.open(done);
  Graph graph = finish(x);

  std::vector<Value> gammas = nodesOf(graph, Op::If);
  ASSERT_EQ(gammas.size(), 2U);
  EXPECT_EQ(graph.regionOf(gammas[1]), graph.arms(gammas[0])[0]);
  EXPECT_TRUE(graph.region(graph.arms(gammas[0])[0]).contains(only(graph, Op::Store)));
  EXPECT_LT(gammas[1], only(graph, Op::Store));
  EXPECT_EQ(graph.regionOf(only(graph, Op::Return)), Graph::entry);
  EXPECT_EQ(graph.states(only(graph, Op::Return))[State::Memory], graph.joinOf(gammas[0]));
  EXPECT_TRUE(nodesOf(graph, Op::Port).empty());
}

TEST_F(DraftTest, AnIrreducibleLoopIsOneThetaWithASelector) {
  BlockId a = draft.addBlock(), b = draft.addBlock(), done = draft.addBlock();
  branch(first, a, b);
  draft.open(a);
  store(number(1));
  draft.jump(b);
  draft.open(b);
  store(number(2));
  branch(second, a, done);
  draft.open(done);
  Graph graph = finish(x);

  Value theta = only(graph, Op::Theta);
  EXPECT_TRUE(graph[theta].loop().isIrreducible);
  EXPECT_EQ(graph.operand(only(graph, Op::Switch), 0), graph.outputs(theta).first);
  std::vector<Value> stores = nodesOf(graph, Op::Store);
  ASSERT_EQ(stores.size(), 2U);
  EXPECT_TRUE(graph.region(theta).contains(stores[0]) && graph.region(theta).contains(stores[1]));
}

TEST_F(DraftTest, BlocksThatCannotRunAreDropped) {
  BlockId orphan = draft.addBlock(), done = draft.addBlock();
  Value port = draft.addPort(done, i32, {number(1), number(2)});
  draft.jump(done);
  draft.open(orphan);
  store(x);
  draft.jump(done);
  draft.open(done);
  Graph graph = finish(port);
  EXPECT_TRUE(nodesOf(graph, Op::Store).empty());
  EXPECT_EQ(resultOf(graph), number(1));
}

TEST_F(DraftTest, DeadNodesAreRemovedButEffectsStay) {
  increment(load());
  store(x);
  Graph graph = finish(x);
  EXPECT_TRUE(nodesOf(graph, Op::Add).empty());
  EXPECT_TRUE(nodesOf(graph, Op::Load).empty());
  EXPECT_EQ(nodesOf(graph, Op::Store).size(), 1U);
}

TEST_F(DraftTest, DeadNodesAreKeptOnRequest) {
  increment(load());
  Graph graph = finish(x, Draft::DeadNodes::Keep);
  EXPECT_EQ(graph.operand(only(graph, Op::Add), 0), only(graph, Op::Load));
}

} // namespace
} // namespace weir
