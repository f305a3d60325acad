#include "fixture.h"

#include "weir/graph/edit.h"
#include "weir/lift/lift.h"

namespace weir {
namespace {

class EditTest : public ModuleTest {
protected:
  EditTest()
      : ModuleTest(R"(
    declare void @use(i32)
    define i32 @f(i1 %c, i32 %a, ptr %p) {
    entry:
      %product = mul i32 %a, %a
      br i1 %c, label %then, label %end
    then:
      %sum = add i32 %product, 1
      store i32 %sum, ptr %p
      br label %end
    end:
      %loaded = load i32, ptr %p
      call void @use(i32 %loaded)
      ret i32 %a
    })"),
        program(*module) {
    lift(program, {});
  }

  const Graph &graph() const { return *program.symbolOf(module->getFunction("f"))->graph; }

  Program program;
};

TEST_F(EditTest, NoChangeGivesTheSameGraph) {
  Edit edit(graph());
  EXPECT_TRUE(edit.isEmpty());
  Graph copy = edit.finish();
  EXPECT_EQ(faultOf(copy), "");
  EXPECT_EQ(copy.size(), graph().size());
}

TEST_F(EditTest, WhatLosesItsLastUseGoes) {
  Edit edit(graph());
  edit.replace(only(graph(), Op::Add), program.context.integer(i32, 7));
  Graph edited = edit.finish();
  EXPECT_EQ(faultOf(edited), "");
  EXPECT_TRUE(nodesOf(edited, Op::Mul).empty());
  EXPECT_EQ(edited.operand(only(edited, Op::Store), 0), program.context.integer(i32, 7));
}

TEST_F(EditTest, AGammaWithNothingLeftToDoGoes) {
  Edit edit(graph());
  edit.remove(only(graph(), Op::Store));
  Graph edited = edit.finish();
  EXPECT_EQ(faultOf(edited), "");
  EXPECT_TRUE(edited.isStraight());
  EXPECT_EQ(edited.states(only(edited, Op::Load))[State::Memory], Graph::entry);
}

TEST_F(EditTest, AMovedNodeGetsItsNewRun) {
  Edit edit(graph());
  edit.move(only(graph(), Op::Mul), Edit::startOf(graph().runOf(only(graph(), Op::Store))));
  Graph edited = edit.finish();
  EXPECT_EQ(faultOf(edited), "");
  EXPECT_EQ(edited.runOf(only(edited, Op::Mul)), edited.runOf(only(edited, Op::Store)));
}

TEST_F(EditTest, APortCarriesAValueFromEachWay) {
  Value load = only(graph(), Op::Load), join = graph().runOf(load), sum = only(graph(), Op::Add);
  Edit edit(graph());
  SmallVector<Value, 2> passed;
  for (Value end : graph().operands(join))
    passed.push_back(graph().isInScope(sum, end) ? sum
                                                 : edit.add(Edit::before(end), graph()[load], graph().operands(load)));
  edit.replace(load, edit.addPort(join, i32, passed));
  Graph edited = edit.finish();
  EXPECT_EQ(faultOf(edited), "");
  EXPECT_EQ(edited.operand(only(edited, Op::Call), 0), only(edited, Op::Port));
  EXPECT_TRUE(edited.is(edited.runOf(only(edited, Op::Load)), Op::Arm));
}

} // namespace
} // namespace weir
