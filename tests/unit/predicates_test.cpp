#include "fixture.h"
#include "interpreter.h"

#include "weir/analysis/predicates.h"
#include "weir/graph/draft.h"
#include "weir/lift/lift.h"

#include <random>

namespace weir {
namespace {

using Span = PredicateTracer::Span;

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

TEST_F(PredicatesTest, AContributionIsNotWhatTheSelectorMustBe) {
  const Graph &graph = graphOf("replaced");
  PredicateTracer tracer(graph);
  Value setsOne = nodesOf(graph, Op::If)[0].next(), choice = only(graph, Op::Switch),
        selector = graph.operand(choice, 0);
  EXPECT_EQ(listOf(tracer.valuesOf(selector)), (std::vector<uint64_t>{0, 1, 2}));
  EXPECT_EQ(listOf(tracer.valuesIfChosenFrom(selector, setsOne)), (std::vector<uint64_t>{1}));
  SmallVector<Value, 2> arms = graph.arms(choice);
  EXPECT_TRUE(tracer.canFollow(setsOne, arms[0], Span::AnyLater));
  EXPECT_FALSE(tracer.canFollow(setsOne, arms[1], Span::AnyLater));
  EXPECT_TRUE(tracer.canFollow(setsOne, arms[2], Span::AnyLater)) << "the second gamma may replace the 1";
}

TEST_F(PredicatesTest, RequirementsNameTheSelector) {
  const Graph &graph = graphOf("replaced");
  Value choice = only(graph, Op::Switch);
  PathCondition condition = PredicateTracer(graph).requirementsOf(graph.arms(choice)[2]);
  ASSERT_EQ(condition.requirements.size(), 1U);
  EXPECT_EQ(condition.requirements[0].value, graph.operand(choice, 0));
  EXPECT_EQ(listOf(condition.requirements[0].allowed), (std::vector<uint64_t>{2}));
}

TEST_F(PredicatesTest, AnAnswerHoldsOnlyWithinItsSpan) {
  const Graph &graph = graphOf("repeated");
  PredicateTracer tracer(graph);
  SmallVector<Value, 2> arms = graph.arms(only(graph, Op::Switch));
  Value again = arms[0], stop = arms[1], after = graph.joinOf(only(graph, Op::Theta));
  EXPECT_FALSE(tracer.canFollow(again, after, Span::SameIteration));
  EXPECT_TRUE(tracer.canFollow(again, after, Span::AnyLater));
  EXPECT_FALSE(tracer.canFollow(stop, again, Span::AnyLater));
}

TEST_F(PredicatesTest, NoRunContradictsUnreachable) {
  size_t answers = 0, denials = 0, observed = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Graph graph = randomGraph(random);
    ASSERT_EQ(faultOf(graph), "") << "seed " << seed;
    PredicateTracer tracer(graph);
    Interpreter interpreter(graph);
    interpreter.oracle = [&] { return APInt(32, random() % 4); };
    for (unsigned run = 0; run < 10; ++run) {
      interpreter.run({}, /*maxLabels=*/50);
      for (auto [i, origin] : llvm::enumerate(interpreter.trace)) {
        Span span = Span::SameIteration;
        for (const Interpreter::Step &target : llvm::drop_begin(interpreter.trace, i + 1)) {
          span = target.isRepeat && graph.region(target.label).contains(origin.label) ? Span::AnyLater : span;
          ASSERT_TRUE(tracer.canFollow(origin.label, target.label, span)) << "seed " << seed;
          ++observed;
        }
      }
    }
    // Only pairs that the nesting alone does not decide: arms of gammas that follow each other in one region.
    for (Value origin : nodesOf(graph, Op::Arm))
      for (Value target : nodesOf(graph, Op::Arm))
        if (Value join = graph.joinOf(graph.ownerOf(origin));
            graph.extentOf(join).contains(target) && graph.targetOf(graph.region(origin).last.previous()) == join) {
          ++answers;
          denials += tracer.canFollow(origin, target, Span::SameIteration) ? 0 : 1;
        }
  }
  EXPECT_GT(observed, 10000U);
  EXPECT_GT(denials * 10, answers) << denials << " of " << answers;
}

} // namespace
} // namespace weir
