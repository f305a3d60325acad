#include "weir/analysis/bit_tricks.h"

namespace weir {

static constexpr uint32_t maxLoopSize = 20;

static const APInt *constantOf(const Graph &graph, Value id, Op op) {
  return graph.is(id, op) ? graph.integer(graph.operand(id, 1)) : nullptr;
}

bool isBitLoop(const Graph &graph, const Loop &loop) {
  auto dropsBit = [&](Value id) {
    for (Op op : {Op::Shl, Op::LShr, Op::AShr})
      if (graph.is(id, op))
        return graph.is(graph.operand(id, 1), Op::Port) ||
               (constantOf(graph, id, op) && constantOf(graph, id, op)->isOne());
    const APInt *step = graph.is(id, Op::And) ? constantOf(graph, graph.operand(id, 1), Op::Add) : nullptr;
    return step && step->isAllOnes();
  };
  return loop.isInnermost && loop.size <= maxLoopSize && loop.exits.size() == 1 &&
         !(loop.effects & (effect::Reads | effect::Successor)) && llvm::any_of(graph.region(loop.theta), dropsBit);
}

bool mayBeCrc(const Graph &graph, const Loop &loop) {
  return isBitLoop(graph, loop) &&
         llvm::any_of(graph.region(loop.theta), [&](Value id) { return constantOf(graph, id, Op::Xor); });
}

bool mayHaveBitLoop(const Graph &graph) {
  return llvm::any_of(graph.analysis<Loops>().all(), [&](const Loop &loop) { return isBitLoop(graph, loop); });
}

static bool isUpperHalf(const Graph &graph, Value id) {
  const APInt *amount = constantOf(graph, id, Op::LShr);
  return amount && *amount == amount->getBitWidth() / 2;
}

static bool mayEndFormula(const Graph &graph, Value id) {
  ArrayRef<Value> in = graph.operands(id);
  auto isVariableShift = [&](Value value, Op op) { return graph.is(value, op) && graph.operand(value, 1).isNode(); };
  switch (graph[id].op) {
  case Op::And: {
    const llvm::Constant *mask = graph.constant(in[1]);
    mask = mask && mask->getType()->isVectorTy() ? mask->getSplatValue() : mask;
    const auto *bits = dyn_cast_if_present<llvm::ConstantInt>(mask);
    bool isolatesLowest = graph.is(in[1], Op::Sub) && graph.operand(in[1], 1) == in[0];
    return isolatesLowest || (bits && bits->getBitWidth() >= 8 && bits->getValue().trunc(8) == 0x33);
  }
  case Op::Or:
    return graph[id].uses == 1 && ((isVariableShift(in[0], Op::Shl) && isVariableShift(in[1], Op::LShr)) ||
                                   (isVariableShift(in[0], Op::LShr) && isVariableShift(in[1], Op::Shl)));
  case Op::Mul:
    return isUpperHalf(graph, in[0]) && isUpperHalf(graph, in[1]);
  default:
    return false;
  }
}

bool mayHaveBitFormula(const Graph &graph) {
  return llvm::any_of(graph.all(), [&](Value id) { return mayEndFormula(graph, id); });
}

} // namespace weir
