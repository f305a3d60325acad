// A pass for Weir: traps before a division by zero, unless the divisor cannot be zero.
#include <weir/analysis/bits.h>
#include <weir/builder/rewriter.h>
#include <weir/driver/plugin.h>

namespace {

using namespace weir;

class Checker final : public Rewriter {
public:
  Checker(const Graph &source, Builder &builder, const llvm::DenseSet<Value> &risky)
      : Rewriter(source, builder), risky(risky) {}

private:
  void visit(Value id) override {
    if (risky.contains(id)) {
      builder.location = source[id].location;
      Value divisor = map(source.operand(id, 1)), zero = builder.context().zero(source[id].type);
      Label trap = builder.addLabel(), divide = builder.addLabel();
      builder.branch({.op = Op::If}, builder.compare(llvm::CmpInst::ICMP_EQ, divisor, zero), {trap, divide});
      SmallVector<Value, 0> none;
      if (builder.enter(trap, none))
        builder.intrinsic(llvm::Intrinsic::trap, {}, {});
      if (builder.isReachable())
        builder.end({.op = Op::Unreachable});
      if (!builder.enter(divide, none))
        return;
    }
    Rewriter::visit(id);
  }

  const llvm::DenseSet<Value> &risky;
};

Progress checkDivisions(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseSet<Value> risky;
  for (Value id : graph.all()) {
    if (!llvm::Instruction::isIntDivRem(opcodeOf(graph[id].op)) || !graph[id].type->isIntegerTy())
      continue;
    if (knownBits(graph, graph.operand(id, 1)).isNonZero())
      missed({graph, id}, "did not check {0}: its divisor is never zero");
    else if (permit({graph, id}, "checked the divisor of {0}"))
      risky.insert(id);
  }
  if (risky.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Checker(graph, builder, risky).rewrite());
  return Progress::Settled;
}

} // namespace

WEIR_PLUGIN({"check-divisions", "trap before a division by zero", checkDivisions})
