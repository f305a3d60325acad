// No interface makes a wrong graph, so each test corrupts a right one behind its accessors.
#include "fixture.h"

#include "weir/lift/lift.h"

namespace weir {
namespace {

constexpr const char *text = R"(
  define i32 @f(i1 %c, i32 %x, ptr %p) {
  entry:
    %sum = add i32 %x, 1
    store i32 %sum, ptr %p
    br i1 %c, label %then, label %done
  then:
    %loaded = load i32, ptr %p
    %quotient = udiv i32 %loaded, %x
    br label %done
  done:
    %merged = phi i32 [ %quotient, %then ], [ 0, %entry ]
    %product = mul i32 %merged, %sum
    %remainder = urem i32 %product, %x
    ret i32 %remainder
  })";

struct VerifyTest : ModuleTest {
  VerifyTest() : ModuleTest(text) { lift(program, {}); }

  const Graph &graph() const { return *program.symbols.front().graph; }
  Value the(Op op) const { return only(graph(), op); }
  Node &node(Value id) const { return const_cast<Node &>(graph()[id]); }
  Value &operand(Value id, unsigned i) const { return const_cast<Value &>(graph().operands(id)[i]); }
  StateEdges &states(Value id) const { return const_cast<StateEdges &>(graph().states(id)); }

  void expectBroken(const std::string &rule, Value at) const {
    std::string fault = faultOf(graph());
    EXPECT_EQ(fault.substr(0, fault.find(':')),
              "rule '" + rule + "' is broken at %" + std::to_string(at.index()) + " in @f");
  }

  Program program{*module};
};

TEST_F(VerifyTest, AcceptsWhatWasLifted) { EXPECT_EQ(faultOf(graph()), ""); }

TEST_F(VerifyTest, NoEntry) {
  node(Graph::entry).op = Op::Arm;
  expectBroken("nesting", Graph::entry);
}

TEST_F(VerifyTest, NodeAfterTheEndOfItsRegion) {
  Value product = the(Op::Mul);
  node(product).op = Op::Unreachable;
  expectBroken("nesting", product.next());
}

TEST_F(VerifyTest, RegionWithoutAnEnd) {
  Value end = the(Op::Return);
  node(end).op = Op::Freeze;
  expectBroken("nesting", end);
}

TEST_F(VerifyTest, VariableInAGraph) {
  Value sum = the(Op::Add);
  node(sum).op = Op::Read;
  expectBroken("sealed", sum);
}

TEST_F(VerifyTest, PortAwayFromItsLabel) {
  Value remainder = the(Op::URem);
  node(remainder).op = Op::Port;
  expectBroken("ports", remainder);
}

TEST_F(VerifyTest, PortWithTooFewOperands) {
  node(the(Op::Port)).operandCount = 1;
  expectBroken("ports", the(Op::Port));
}

TEST_F(VerifyTest, SlotWithoutASplit) {
  Value parameter = Graph::entry.next();
  node(parameter).op = Op::Slot;
  expectBroken("frame", parameter);
}

TEST_F(VerifyTest, ExitThatItsLabelDoesNotList) {
  Value exit = nodesOf(graph(), Op::Exit).front();
  node(exit).detail ^= 1;
  expectBroken("exit", exit);
}

TEST_F(VerifyTest, MissingOperand) {
  operand(the(Op::Add), 0) = Value();
  expectBroken("scope", the(Op::Add));
}

TEST_F(VerifyTest, UseBeforeDefinition) {
  operand(the(Op::Add), 0) = the(Op::Mul);
  expectBroken("scope", the(Op::Add));
}

TEST_F(VerifyTest, ValueLeavesAnArmWithoutAPort) {
  operand(the(Op::Mul), 0) = the(Op::UDiv);
  expectBroken("scope", the(Op::Mul));
}

TEST_F(VerifyTest, ExitPassesAValueOfAnotherArm) {
  operand(the(Op::Port), 0) = operand(the(Op::Port), 1) = the(Op::UDiv);
  expectBroken("scope", the(Op::Port));
}

TEST_F(VerifyTest, OperandOfTheWrongType) {
  operand(the(Op::Add), 1) = program.context.boolean(true);
  expectBroken("types", the(Op::Add));
}

TEST_F(VerifyTest, SelectorOfTheWrongType) {
  operand(the(Op::If), 0) = the(Op::Add);
  expectBroken("types", the(Op::If));
}

TEST_F(VerifyTest, MissingState) {
  states(the(Op::Load))[State::Memory] = Value();
  expectBroken("state", the(Op::Load));
}

TEST_F(VerifyTest, ReaderAfterTheSuccessor) {
  states(the(Op::Load))[State::Memory] = Graph::entry;
  expectBroken("state", the(Op::Load));
}

TEST_F(VerifyTest, GammaHidesARead) {
  node(the(Op::Join)).effects &= ~effect::Reads;
  expectBroken("summary", the(Op::Load));
}

TEST_F(VerifyTest, MissingGuard) {
  states(the(Op::UDiv)).guard = Value();
  expectBroken("guard", the(Op::UDiv));
}

TEST_F(VerifyTest, NeedlessGuard) {
  states(the(Op::Add)).guard = Graph::entry;
  expectBroken("guard", the(Op::Add));
}

TEST_F(VerifyTest, GuardThatIsNoToken) {
  states(the(Op::UDiv)).guard = the(Op::Load);
  expectBroken("guard", the(Op::UDiv));
}

TEST_F(VerifyTest, GuardOfAFinishedArm) {
  states(the(Op::URem)).guard = graph().arms(the(Op::If)).front();
  expectBroken("guard", the(Op::URem));
}

constexpr const char *textWithSpecialValues = R"(
  declare void @g(ptr swifterror)
  define void @f(i1 %c, ptr swifterror %error, ptr %p) personality ptr null {
  entry:
    %slot = alloca i32
    %chosen = select i1 %c, ptr %slot, ptr %p
    call void @llvm.lifetime.start.p0(ptr %slot)
    invoke void @g(ptr swifterror %error) to label %done unwind label %pad
  pad:
    %exception = landingpad i32 cleanup
    resume i32 %exception
  done:
    ret void
  })";

struct VerifyLawsTest : ModuleTest {
  VerifyLawsTest() : ModuleTest(textWithSpecialValues) { lift(program, {}); }

  Symbol &lambda() { return *program.symbolOf(module->getFunction("f")); }
  Value the(Op op) { return only(*lambda().graph, op); }
  void setOperand(Op user, Value value) { const_cast<Value &>(lambda().graph->operands(the(user))[0]) = value; }
  bool breaks(const std::string &rule) { return faultOf(*lambda().graph).starts_with("rule '" + rule + "'"); }

  Program program{*module};
};

TEST_F(VerifyLawsTest, AcceptsWhatWasLifted) { EXPECT_EQ(faultOf(*lambda().graph), ""); }

TEST_F(VerifyLawsTest, SwiftErrorThroughASelect) {
  setOperand(Op::Invoke, the(Op::Select));
  EXPECT_TRUE(breaks("permissions"));
}

TEST_F(VerifyLawsTest, MarkerOfAParameter) {
  setOperand(Op::Call, lambda().graph->outputs(Graph::entry)[2]);
  EXPECT_TRUE(breaks("lifetime"));
}

TEST_F(VerifyLawsTest, ResumeOfAnotherType) {
  setOperand(Op::Resume, the(Op::Slot));
  EXPECT_TRUE(breaks("exceptions"));
}

TEST_F(VerifyLawsTest, StaleReferences) {
  EXPECT_EQ(llvm::toString(verifyReferences(program, lambda())), "");
  lambda().references.clear();
  EXPECT_TRUE(llvm::toString(verifyReferences(program, lambda())).starts_with("rule 'references'"));
}

} // namespace
} // namespace weir
