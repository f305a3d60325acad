#include "weir/graph/salvage.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

static constexpr unsigned maxSalvageSteps = 4;

/// The bytes or units that a node adds to its first operand, if that is all it does.
static std::optional<int64_t> addend(const NodeTable &table, Value id) {
  const Node &node = table[id];
  bool adds =
      node.op == Op::Add || (node.op == Op::Gep && node.operandCount == 2 && node.elementType()->isIntegerTy(8));
  const APInt *amount = adds ? table.integer(table.operand(id, 1)) : nullptr;
  return amount ? amount->trySExtValue() : std::nullopt;
}

void salvage(const NodeTable &table, Node &debug, MutableArrayRef<Value> operands,
             llvm::function_ref<bool(Value)> available) {
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (!operand.isNode() || available(operand))
      continue;
    Value base = operand;
    uint64_t offset = 0;
    for (unsigned step = 0; step < maxSalvageSteps && base.isNode() && !available(base); ++step)
      if (std::optional<int64_t> amount = addend(table, base)) {
        offset += *amount;
        base = table.operand(base, 0);
      }
    DebugRecord record = debug.record();
    if (position != 0 || record.isList || (base.isNode() && !available(base))) {
      operand = table.context().poison(table.typeOf(operand));
      continue;
    }
    uint8_t flags = record.kind == DebugRecord::Kind::Declare ? 0 : llvm::DIExpression::StackValue;
    record.expression = llvm::DIExpression::prepend(record.expression, flags, int64_t(offset));
    debug.payload = table.context().keep(record);
    operand = base;
  }
}

} // namespace weir
