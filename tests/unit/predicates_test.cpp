#include "fixture.h"
#include "interpreter.h"

#include "weir/analysis/predicates.h"
#include "weir/graph/draft.h"
#include "weir/lift/lift.h"

#include <random>

namespace weir {
namespace {

class PredicatesTest : public ModuleTest {
protected:
  PredicatesTest()
      : ModuleTest(R"(
    declare i32 @choose()
    define i32 @random() { unreachable }
    define i32 @replaced(i1 %a, i1 %b) {
    entry:
      br i1 %a, label %one, label %first
    one:
      call i32 @choose()
      br label %first
    first:
      %flag = phi i32 [ 1, %one ], [ 0, %entry ]
      br i1 %b, label %two, label %second
    two:
      call i32 @choose()
      br label %second
    second:
      %final = phi i32 [ 2, %two ], [ %flag, %first ]
      switch i32 %final, label %other [ i32 0, label %zero
                                        i32 2, label %both ]
    zero:
      ret i32 10
    both:
      ret i32 20
    other:
      ret i32 30
    }
    define i32 @repeated() {
    entry:
      br label %head
    head:
      %more = call i32 @choose()
      switch i32 %more, label %again [ i32 0, label %stop ]
    again:
      call i32 @choose()
      br label %test
    stop:
      call i32 @choose()
      br label %test
    test:
      %done = phi i1 [ false, %again ], [ true, %stop ]
      br i1 %done, label %end, label %head
    end:
      ret i32 0
    })"),
        program(*module) {
    lift(program, {});
  }

  const Graph &graphOf(llvm::StringRef name) const { return *program.symbolOf(module->getFunction(name))->graph; }

  /// Blocks that set a few flags and branch on them, forward and back.
  Graph randomGraph(std::mt19937 &random) {
    Context &context = program.context;
    Draft draft(context, *module->getFunction("random"));
    auto small = [&] { return context.integer(i32, int64_t(random() % 4)); };
    llvm::Function *choose = module->getFunction("choose");
    Node call{.op = Op::Call,
              .effects = effect::Unknown,
              .type = i32,
              .payload = context.callShape({choose->getFunctionType(), {}, 0, {}})};
    std::array flags{draft.addVariable(small()), draft.addVariable(small())};
    const Cases *cases = context.keep(
        Cases{context.keepAll<Cases::Case>({{llvm::ConstantInt::get(cast<llvm::IntegerType>(i32), 1), 1},
                                            {llvm::ConstantInt::get(cast<llvm::IntegerType>(i32), 2), 2}})});
    constexpr BlockId blocks = 14;
    for (BlockId block = 1; block < blocks; ++block)
      draft.addBlock();
    for (BlockId block = 0; block + 1 < blocks; ++block) {
      if (block != 0)
        draft.open(block);
      Value chosen = draft.append(call, context.constant(choose));
      if (random() % 2 == 0)
        draft.assign(flags[random() % 2], small());
      Value selector = random() % 2 == 0 ? chosen : draft.read(flags[random() % 2]);
      unsigned arms = 1 + random() % 3;
      if (arms == 2)
        selector = draft.append({.op = Op::ICmp, .detail = llvm::CmpInst::ICMP_EQ, .type = i1}, {selector, small()});
      if (arms == 1)
        draft.close({.op = Op::Exit});
      else
        draft.close(
            {.op = arms == 2 ? Op::If : Op::Switch, .effects = effect::Guarded, .payload = arms == 3 ? cases : nullptr},
            selector);
      for (unsigned arm = 0; arm < arms; ++arm)
        draft.addEdge(block, arm > 0 && block > 0 && random() % 6 == 0
                                 ? 1 + random() % block
                                 : std::min<BlockId>(block + 1 + random() % 3, blocks - 1));
    }
    draft.open(blocks - 1);
    draft.close({.op = Op::Return, .effects = effect::Unknown}, small());
    return draft.seal();
  }

  Program program;
};

std::vector<uint64_t> listOf(const ValueSet &values) {
  std::vector<uint64_t> list;
  for (const APInt &value : values.enumerate(8).value_or(SmallVector<APInt, 8>()))
    list.push_back(value.getZExtValue());
  return list;
}

/// What must hold for control to go from before a gamma into one of its arms.
PathCondition conditionOf(const Graph &graph, Value arm) {
  PathCondition condition(graph);
  EXPECT_TRUE(condition.stepBack(arm, 0));
  return condition;
}

TEST_F(PredicatesTest, ValuesAreTracedThroughPorts) {
  const Graph &graph = graphOf("replaced");
  EXPECT_EQ(listOf(traceValues(graph, graph.operand(only(graph, Op::Switch), 0))), (std::vector<uint64_t>{0, 1, 2}));
}

TEST_F(PredicatesTest, AnArmRequiresItsSelector) {
  const Graph &graph = graphOf("replaced");
  Value choice = only(graph, Op::Switch), selector = graph.operand(choice, 0);
  EXPECT_EQ(listOf(*valuesSelecting(graph, choice, 2)), (std::vector<uint64_t>{2}));
  EXPECT_FALSE(valuesSelecting(graph, choice, 0)->contains(APInt(32, 2)));
  EXPECT_EQ(conditionOf(graph, graph.arms(choice)[2])
                .decide(llvm::CmpInst::ICMP_UGT, selector, program.context.integer(i32, 1)),
            true);
}

TEST_F(PredicatesTest, AWayThatCannotSupplyTheSelectorIsDenied) {
  const Graph &graph = graphOf("replaced");
  Value choice = only(graph, Op::Switch), join = graph.runOf(choice), selector = graph.operand(choice, 0);
  for (auto [column, passed] : llvm::enumerate(graph.operands(selector))) {
    PathCondition zero = conditionOf(graph, graph.arms(choice)[1]);
    EXPECT_EQ(zero.canFollow(graph.operand(join, column), /*crossesIterations=*/false), !passed.isConstant());
    EXPECT_EQ(zero.stepBack(join, column), !passed.isConstant());
  }
}

TEST_F(PredicatesTest, AnAnswerHoldsOnlyWithinItsIteration) {
  const Graph &graph = graphOf("repeated");
  SmallVector<Value, 2> arms = graph.arms(only(graph, Op::Switch));
  PathCondition stop = conditionOf(graph, arms[1]);
  Value endOfAgain = graph.straightRun(arms[0]).last;
  EXPECT_FALSE(stop.canFollow(endOfAgain, /*crossesIterations=*/false));
  EXPECT_TRUE(stop.canFollow(endOfAgain, /*crossesIterations=*/true));
}

TEST_F(PredicatesTest, NoRunContradictsADenial) {
  size_t denials = 0, observed = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Graph graph = randomGraph(random);
    ASSERT_EQ(faultOf(graph), "") << "seed " << seed;
    Interpreter interpreter(graph);
    interpreter.oracle = [&] { return APInt(32, random() % 4); };
    for (unsigned run = 0; run < 10; ++run) {
      interpreter.run({}, /*maxLabels=*/50);
      ArrayRef<Interpreter::Step> trace = interpreter.trace;
      // From each label of the run, walk back the way that it really took.
      for (size_t target = 1; target < trace.size(); ++target) {
        PathCondition condition(graph);
        for (size_t at = target; at > 0; --at) {
          ArrayRef<Value> ways = graph.predecessors(trace[at].label);
          const Value *taken = llvm::find(ways, graph.straightRun(trace[at - 1].label).last);
          ASSERT_NE(taken, ways.end()) << "seed " << seed;
          for (Value way : ways)
            denials += condition.canFollow(way, /*crossesIterations=*/false) ? 0 : 1;
          ASSERT_TRUE(condition.stepBack(trace[at].label, taken - ways.begin())) << "seed " << seed;
          ASSERT_TRUE(condition.canFollow(*taken, trace[at].isRepeat)) << "seed " << seed;
          ++observed;
        }
      }
    }
  }
  EXPECT_GT(observed, 10000U);
  EXPECT_GT(denials, 100U);
}

} // namespace
} // namespace weir
