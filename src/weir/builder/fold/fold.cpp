#include "weir/builder/fold/fold.h"

namespace weir {

Folded fold(Builder &builder, Node &node, Operands &operands) {
  if (Value result = evaluate(builder.draft, node, operands))
    return result;
  // Constants sort last. Two that do not fold keep their order, since debug records affect their numbers.
  if (has(node.op, trait::Commutes) && operands[1].isNode() && operands[1] < operands[0])
    std::swap(operands[0], operands[1]);
  if (builder.facts.effort != Facts::Effort::Shallow && node.type && node.type->isIntegerTy())
    if (Folded result = foldByFacts(builder, node, operands))
      return result;
  if (has(node.op, trait::Binary) || node.op == Op::FNeg)
    if (Folded result = foldByTable(builder, node, operands))
      return result;
  if (node.op == Op::Or || node.op == Op::Xor || node.op == Op::ICmp)
    if (Folded result = foldBitFields(builder, node, operands))
      return result;
  if (has(node.op, trait::Binary))
    return node.type->isIntegerTy() ? foldInteger(builder, node, operands) : std::nullopt;
  if (has(node.op, trait::Cast))
    return foldCast(builder, node, operands);
  switch (node.op) {
  case Op::ICmp:
    return foldCompare(builder, node, operands);
  case Op::Select:
    return foldSelect(builder, node, operands);
  case Op::Freeze:
    return builder.facts.isDefined(operands[0]) ? Folded(operands[0]) : std::nullopt;
  case Op::Gep:
    return foldAddress(builder, node, operands);
  case Op::Load:
  case Op::Store:
    return foldAccess(builder, node, operands);
  case Op::ExtractValue:
  case Op::InsertValue:
  case Op::ExtractElement:
    return foldAggregate(builder, node, operands);
  case Op::Call:
    return foldCall(builder, node, operands);
  default:
    return std::nullopt;
  }
}

} // namespace weir
