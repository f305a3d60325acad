#include "fixture.h"

#include "weir/analysis/loops.h"
#include "weir/lift/lift.h"

namespace weir {
namespace {

class LoopsTest : public ModuleTest {
protected:
  LoopsTest()
      : ModuleTest(R"(
    declare void @use(i64, i64, i64)
    define void @f(ptr %a, i64 %n) {
    entry:
      br label %head
    head:
      %i = phi i64 [ 3, %entry ], [ %next, %body ]
      %sum = phi i64 [ 0, %entry ], [ %more, %body ]
      %previous = phi i64 [ -1, %entry ], [ %i, %body ]
      %isSmall = icmp slt i64 %i, 100
      br i1 %isSmall, label %second, label %end
    second:
      %isInside = icmp slt i64 %i, %n
      br i1 %isInside, label %body, label %end
    body:
      %here = getelementptr inbounds i32, ptr %a, i64 %i
      %ahead = getelementptr inbounds i8, ptr %here, i64 12
      %value = load i32, ptr %ahead
      store i32 %value, ptr %here
      %more = add i64 %sum, %i
      %next = add nsw i64 %i, 1
      br label %head
    end:
      call void @use(i64 %i, i64 %sum, i64 %previous)
      ret void
    })"),
        program(*module) {
    lift(program, {});
  }

  const Graph &graph() const { return *program.symbolOf(module->getFunction("f"))->graph; }
  const Loops &loops() const { return graph().analysis<Loops>(); }
  Value theta() const { return only(graph(), Op::Theta); }

  Value portFrom(int64_t first) const {
    for (Value port : graph().outputs(theta()))
      if (graph().integer(graph().operand(port, 0))->getSExtValue() == first)
        return port;
    throw std::logic_error("no port starts there");
  }

  Program program;
};

TEST_F(LoopsTest, EachExitHasItsTest) {
  SmallVector<ExitTest, 1> tests = loops().testsOf(theta());
  ASSERT_EQ(tests.size(), 2U);
  EXPECT_EQ(*graph().integer(tests[0].limit), 100);
  EXPECT_TRUE(graph().is(tests[1].limit, Op::Parameter));
  EXPECT_EQ(tests[1].value, portFrom(3));
  EXPECT_EQ(tests[1].step, 1);
}

TEST_F(LoopsTest, ACounterStaysWithinItsTest) {
  EXPECT_EQ(loops().rangeOf(portFrom(3)), llvm::ConstantRange(APInt(64, 3), APInt(64, 101)));
}

TEST_F(LoopsTest, ASumOfACounterGrows) {
  EXPECT_EQ(loops().recurrenceOf(portFrom(0), theta()).value_or(Recurrence()).growth.constant, 1);
  EXPECT_EQ(loops().strideOf(portFrom(0), theta()), std::nullopt);
}

TEST_F(LoopsTest, APortMayBeOneIterationBehind) {
  EXPECT_EQ(loops().leaderOf(portFrom(-1)), portFrom(3));
  EXPECT_TRUE(loops().hasClosedForm(portFrom(-1), theta()));
}

TEST_F(LoopsTest, AddressesHaveStridesAndDistances) {
  Value load = only(graph(), Op::Load), store = only(graph(), Op::Store);
  EXPECT_EQ(loops().strideOf(graph().operand(store, 1), theta()), 4);
  EXPECT_EQ(loops().distanceBetween(store, load, theta()), 3);
  EXPECT_EQ(loops().distanceBetween(load, store, theta()), -3);
}

} // namespace
} // namespace weir
