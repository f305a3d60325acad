#include "fixture.h"

namespace weir {
namespace {

constexpr const char *text = R"(
  @array = global [4 x i32] zeroinitializer
  @third = global ptr getelementptr (i32, ptr @array, i64 2)
  define void @f(ptr %p, ptr %q) {
    atomicrmw add ptr %p, i32 1 seq_cst, align 4
    atomicrmw add ptr %q, i32 2 seq_cst, align 4
    atomicrmw sub ptr %p, i32 1 seq_cst, align 4
    atomicrmw add ptr %p, i32 1 monotonic, align 4
    atomicrmw volatile add ptr %p, i32 1 seq_cst, align 4
    ret void
  })";

struct ContextTest : ModuleTest {
  ContextTest() : ModuleTest(text) {}

  llvm::MDNode *metadata(llvm::StringRef name) {
    return llvm::MDNode::get(llvmContext, llvm::MDString::get(llvmContext, name));
  }

  Context context{*module};
};

TEST_F(ContextTest, EqualConstantsHaveOneId) {
  EXPECT_EQ(context.integer(i32, 7), context.integer(APInt(32, 7)));
  EXPECT_EQ(context.integer(i32, 0), context.zero(i32));
  EXPECT_EQ(context.integer(i1, 1), context.boolean(true));
  EXPECT_EQ(context.constantCount(), 3U);
  EXPECT_NE(context.zero(i32), context.zero(i1));
  EXPECT_NE(context.poison(i32), context.undef(i32));
}

TEST_F(ContextTest, IntegersAreFittedToTheirType) {
  EXPECT_EQ(context.integer(i32, 0x100000005), context.integer(i32, 5));
  EXPECT_TRUE(context[context.integer(Type::getInt128Ty(llvmContext), -1)].integer->isAllOnes());
}

TEST_F(ContextTest, OnlyScalarsHaveAnInteger) {
  Type *vector = llvm::FixedVectorType::get(i32, 4);
  Value splat = context.integer(vector, 3);
  EXPECT_EQ(context[splat].type, vector);
  EXPECT_EQ(context[splat].integer, nullptr);
  EXPECT_EQ(context[context.poison(i32)].integer, nullptr);
}

TEST_F(ContextTest, APointerIsABaseAndAnOffset) {
  Value third = context.constant(module->getGlobalVariable("third")->getInitializer());
  Value array = context.constant(module->getGlobalVariable("array"));
  EXPECT_EQ(context[third].base, array);
  EXPECT_EQ(context[third].offset, 8);
  EXPECT_EQ(context[array].base, array);
  EXPECT_EQ(context[array].offset, 0);
}

TEST_F(ContextTest, AttachmentsAreSharedWhateverTheirHistory) {
  const Attachments *first = context.with(nullptr, 1, metadata("a"));
  const Attachments *second = context.with(nullptr, 2, metadata("b"));
  const Attachments *both = context.with(first, 2, metadata("b"));
  EXPECT_EQ(context.with(second, 1, metadata("a")), both);
  EXPECT_EQ(context.with(both, 2, nullptr), first);
  EXPECT_EQ(context.filter(both, [](unsigned kind) { return kind == 2; }), second);
  EXPECT_EQ(lookUp(context.with(both, 1, metadata("c")), 1), metadata("c"));
  EXPECT_EQ(lookUp(both, 1), metadata("a"));
}

TEST_F(ContextTest, NoAttachmentsIsNull) {
  const Attachments *one = context.with(nullptr, 1, metadata("a"));
  EXPECT_EQ(context.attachments({}), nullptr);
  EXPECT_EQ(context.with(one, 1, nullptr), nullptr);
  EXPECT_EQ(context.filter(one, [](unsigned) { return false; }), nullptr);
}

TEST_F(ContextTest, CallShapesDifferByAttributesAndConvention) {
  CallShape plain{llvm::FunctionType::get(i32, false), {}, llvm::CallingConv::C, {}};
  CallShape fast = plain, cold = plain;
  fast.convention = llvm::CallingConv::Fast;
  cold.attributes = cold.attributes.addFnAttribute(llvmContext, llvm::Attribute::Cold);
  const CallShape *shared = context.callShape(plain);
  EXPECT_EQ(context.callShape(plain), shared);
  EXPECT_NE(context.callShape(fast), shared);
  EXPECT_NE(context.callShape(cold), shared);
}

TEST_F(ContextTest, PrototypesIgnoreOnlyOperands) {
  std::vector<llvm::Instruction *> prototypes;
  for (llvm::Instruction &instruction : module->getFunction("f")->getEntryBlock())
    if (!instruction.isTerminator())
      prototypes.push_back(context.prototype(instruction));
  EXPECT_EQ(prototypes[0], prototypes[1]);
  for (llvm::Instruction *other : llvm::drop_begin(prototypes, 2))
    EXPECT_NE(prototypes[0], other);
  EXPECT_TRUE(module->getFunction("f")->getArg(1)->hasOneUse());
}

} // namespace
} // namespace weir
