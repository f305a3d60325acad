#include "weir/analysis/cost.h"

#include "weir/graph/call.h"

#include <llvm/IR/InlineAsm.h>

namespace weir {

namespace Intrinsic = llvm::Intrinsic;

static unsigned sizeOfCallNode(const NodeTable &table, Value id) {
  CallView call(table, id);
  switch (call.intrinsic()) {
  case Intrinsic::not_intrinsic:
    return table.constant<llvm::InlineAsm>(table.operands(id).back()) ? 1 : sizeOfCall(call.arguments().size());
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::assume:
  case Intrinsic::invariant_start:
  case Intrinsic::invariant_end:
  case Intrinsic::is_constant:
  case Intrinsic::objectsize:
  case Intrinsic::expect:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return 0;
  default:
    return 1;
  }
}

unsigned sizeOf(const NodeTable &table, Value id) {
  const Node &node = table[id];
  if (has(node.op, trait::Calls))
    return sizeOfCallNode(table, id);
  switch (node.op) {
  case Op::Debug:
  case Op::FrameSplit:
  case Op::FrameJoin:
  case Op::Trunc:
  case Op::BitCast:
  case Op::PtrToInt:
  case Op::IntToPtr:
  case Op::Freeze:
  case Op::ExtractValue:
    return 0;
  case Op::ZExt:
  case Op::SExt:
    return table.is(table.operand(id, 0), Op::Load) ||
                   (node.op == Op::ZExt && table.typeOf(table.operand(id, 0))->isIntegerTy(32))
               ? 0
               : 1;
  case Op::Gep: {
    // What fits an addressing mode is free.
    if (table.operands(id).back().isConstant())
      return 0;
    uint64_t stride = table.storeSize(node.elementType()).value_or(0);
    return llvm::isPowerOf2_64(stride) && stride <= 8 ? 0 : 1;
  }
  case Op::Switch:
    return 2 + std::min<size_t>(node.cases().size(), 2) + node.cases().size();
  case Op::LandingPad:
  case Op::Resume:
    return 1;
  default:
    return has(node.op, trait::Label | trait::End | trait::Output) ? 0 : 1;
  }
}

} // namespace weir
