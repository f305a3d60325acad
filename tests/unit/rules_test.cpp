// Holds the builder's integer rules, and what `seo` concludes, against an interpreter on every input of a small width.
#include "fixture.h"
#include "interpreter.h"

#include "weir/graph/draft.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"
#include "weir/view/print.h"

#include <random>

namespace weir {
namespace {

constexpr unsigned width = 4, seeds = 12000;

class RulesTest : public ModuleTest {
protected:
  RulesTest() : ModuleTest("define i4 @f(i4 noundef %a, i4 noundef %b) { unreachable }"), program(*module) {}

  unsigned below(size_t limit) { return random() % limit; }

  Value add(const Node &shape, ArrayRef<Value> operands) {
    Node node = shape;
    node.effects = effectsOf(*draft, node, operands);
    return draft->append(node, operands);
  }

  /// Mostly one of the latest values, so that rules see chains.
  Value operand() {
    if (below(3) == 0)
      return program.context.integer(i4, below(2) == 0 ? below(16) : 1 << below(4));
    return pool[pool.size() - 1 - below(std::min<size_t>(pool.size(), 3))];
  }

  Value comparison(Value a, Value b) {
    return add({.op = Op::ICmp, .detail = llvm::CmpInst::FIRST_ICMP_PREDICATE + below(10), .type = i1}, {a, b});
  }

  Value convert(Value value, Type *type) {
    bool narrows = type->getIntegerBitWidth() < draft->typeOf(value)->getIntegerBitWidth();
    Op op = narrows ? Op::Trunc : below(2) == 0 ? Op::ZExt : Op::SExt;
    return add({.op = op, .flags = uint8_t(op == Op::SExt || below(2) == 0 ? 0 : below(narrows ? 4 : 2)), .type = type},
               value);
  }

  Value expression() {
    unsigned kind = below(12);
    Value a = operand(), b = operand();
    if (kind == 0)
      return convert(convert(a, Type::getIntNTy(llvmContext, below(2) == 0 ? 2 : 6)), i4);
    if (kind == 1) {
      Type *wide = Type::getIntNTy(llvmContext, 6);
      Value left = convert(a, wide);
      return convert(comparison(left, below(2) == 0 ? convert(b, wide) : program.context.integer(wide, below(64))), i4);
    }
    if (kind == 2)
      return convert(comparison(a, b), i4);
    if (kind == 3)
      return add({.op = Op::Select, .type = i4}, {comparison(a, b), operand(), operand()});
    Op op = Op(unsigned(Op::Add) + (below(3) == 0 ? below(2) : below(unsigned(Op::Xor) - unsigned(Op::Add) + 1)));
    unsigned flags = op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl     ? 4
                     : op == Op::URem || op == Op::SRem || op == Op::And || op == Op::Xor ? 1
                                                                                          : 2;
    return add({.op = op, .flags = uint8_t(below(2) == 0 ? 0 : below(flags)), .type = i4}, {a, b});
  }

  void addExpressions(unsigned most) {
    for (unsigned count = 1 + below(most); count > 0; --count)
      pool.push_back(expression());
  }

  /// Ends the block with a test, one arm of which goes to `away`.
  void test(BlockId away) {
    BlockId from = draft->current(), next = draft->addBlock();
    Value a = operand();
    draft->close({.op = Op::If, .effects = effect::Guarded}, comparison(a, operand()));
    draft->addEdge(from, next);
    draft->addEdge(from, away);
    draft->open(next);
  }

  void addLoop(BlockId away) {
    std::array variables{draft->addVariable(program.context.poison(i4)),
                         draft->addVariable(program.context.poison(i4))};
    for (Variable variable : variables)
      draft->assign(variable, operand());
    BlockId header = draft->addBlock(), after = draft->addBlock();
    draft->jump(header);
    draft->open(header);
    for (Variable variable : variables)
      pool.push_back(draft->read(variable));
    std::vector<Value> atHeader = pool;
    test(after);
    addExpressions(2);
    if (below(2) == 0)
      test(away);
    for (Variable variable : variables)
      draft->assign(variable, below(2) == 0
                                  ? operand()
                                  : add({.op = Op::Add, .flags = uint8_t(below(4)), .type = i4},
                                        {draft->read(variable), program.context.integer(i4, below(2) == 0 ? 1 : -1)}));
    draft->jump(header);
    draft->open(after);
    pool = atHeader;
  }

  Graph randomFunction(bool hasControl) {
    draft.emplace(program.context, *module->getFunction("f"));
    pool = {Draft::parameter(0), Draft::parameter(1)};
    BlockId away = draft->addBlock();
    for (unsigned part = 0; hasControl && part < 3; ++part)
      below(3) == 0 ? addLoop(away) : below(2) == 0 ? test(away) : addExpressions(2);
    addExpressions(3);
    draft->close({.op = Op::Return, .effects = effect::Unknown}, pool.back());
    draft->open(away);
    draft->close({.op = Op::Return, .effects = effect::Unknown}, program.context.integer(i4, 5));
    return draft->seal();
  }

  /// Returns on how many inputs the original is defined.
  unsigned expectRefinement(unsigned seed, bool hasControl, Progress (*pass)(Workspace &, Symbol &)) {
    random.seed(seed);
    Graph original = randomFunction(hasControl);
    Symbol &lambda = *program.symbolOf(module->getFunction("f"));
    lambda.graph = original;
    pass(workspace, lambda);
    Interpreter before(original), after(*lambda.graph);
    unsigned defined = 0;
    for (unsigned input = 0; input < 1U << 2 * width; ++input) {
      std::array arguments{APInt(width, input >> width), APInt(width, input % (1U << width))};
      if (!before.run(arguments, /*maxLabels=*/64))
        continue;
      ++defined;
      if (after.run(arguments) && (!before.result || before.result == after.result))
        continue;
      print(llvm::errs(), original);
      print(llvm::errs(), *lambda.graph);
      ADD_FAILURE() << "seed " << seed << " differs for " << (input >> width) << ", " << input % (1U << width);
      break;
    }
    return defined;
  }

  Program program;
  Workspace workspace{program, Level::O3, 0};
  Type *i4 = Type::getIntNTy(llvmContext, width);
  std::mt19937 random{std::random_device()()}; // Each case seeds it.
  std::optional<Draft> draft;
  std::vector<Value> pool;
};

TEST_F(RulesTest, FoldingRefines) {
  unsigned defined = 0;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed)
    defined += expectRefinement(seed, /*hasControl=*/false, passes::simplify);
  EXPECT_GT(defined, 100 * seeds);
}

TEST_F(RulesTest, LoopPassesRefine) {
  unsigned defined = 0;
  for (unsigned seed = 0; seed < seeds / 4 && !HasFailure(); ++seed)
    for (auto pass : {passes::count, passes::rotate, passes::thread, passes::unroll, passes::unswitch,
                      passes::reductions, passes::peel, passes::chains, passes::reassociate, passes::hoistLoops})
      defined += expectRefinement(seed, /*hasControl=*/true, pass);
  EXPECT_GT(defined, 30 * seeds);
}

TEST_F(RulesTest, OptimismRefines) {
  unsigned defined = 0;
  for (unsigned seed = 0; seed < seeds / 2 && !HasFailure(); ++seed)
    defined += expectRefinement(seed, /*hasControl=*/true, passes::seo);
  EXPECT_GT(defined, 30 * seeds);
}

} // namespace
} // namespace weir
