#include "weir/analysis/pressure.h"

#include "weir/analysis/cost.h"
#include "weir/analysis/loops.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

/// A larger loop is crowded without counting.
static constexpr uint32_t maxNodesCounted = 400;
/// For the values that an iteration computes and uses up.
static constexpr unsigned scratchRegisters = 3;

bool Pressure::estimate(Value theta) const {
  const Loop &loop = graph.analysis<Loops>()[theta];
  if (loop.nodes > maxNodesCounted)
    return true;
  llvm::SmallDenseSet<Value, 32> alive;
  for (Value user : graph.code(graph.region(theta))) {
    if (graph.outputs(theta).contains(user)) {
      if (graph[user].type->isIntOrPtrTy())
        alive.insert(user);
    } else if (!has(graph[user].op, trait::Label)) {
      for (Value operand : graph.operands(user))
        if (operand.isNode() && operand < theta && !graph.is(operand, Op::Slot) && graph[operand].type->isIntOrPtrTy())
          alive.insert(operand);
    }
  }
  Registers registers = registersOf(graph);
  return alive.size() >= (loop.makesCalls ? registers.preserved : registers.all - scratchRegisters);
}

bool Pressure::isCrowded(Value theta) const {
  auto [entry, isNew] = known.try_emplace(theta);
  if (isNew)
    entry->second = estimate(theta);
  return entry->second;
}

} // namespace weir
