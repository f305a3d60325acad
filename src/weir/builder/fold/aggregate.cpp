// Structs, arrays and vectors that are taken apart and put together.
#include "weir/builder/fold/fold.h"

#include "weir/graph/fields.h"

namespace weir {

static constexpr unsigned maxInsertionsSearched = 16;

static Folded foldExtractValue(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  for (unsigned step = 0; step < maxInsertionsSearched && draft.is(operands[0], Op::InsertValue); ++step) {
    if (draft[operands[0]].detail == node.detail)
      return draft.operand(operands[0], 1);
    operands[0] = draft.operand(operands[0], 0);
  }
  Value constant = evaluate(draft, node, operands);
  return constant ? Folded(constant) : std::nullopt;
}

/// An aggregate that is rebuilt, first field to last, from the fields of another is that other.
static Folded foldInsertValue(const Draft &draft, const Node &node, Operands &operands) {
  if (node.detail + 1 != fieldCount(node.type) || !draft.is(operands[1], Op::ExtractValue))
    return std::nullopt;
  Value original = draft.operand(operands[1], 0);
  auto isField = [&](Value value, unsigned i) {
    return draft.is(value, Op::ExtractValue) && draft[value].detail == i && draft.operand(value, 0) == original;
  };
  if (draft.typeOf(original) != node.type || !isField(operands[1], node.detail))
    return std::nullopt;
  Value partial = operands[0];
  for (unsigned i = node.detail; i-- > 0; partial = draft.operand(partial, 0))
    if (!draft.is(partial, Op::InsertValue) || draft[partial].detail != i || !isField(draft.operand(partial, 1), i))
      return std::nullopt;
  return original;
}

static Folded foldExtractElement(const Draft &draft, Operands &operands) {
  const APInt *lane = draft.integer(operands[1]);
  for (unsigned step = 0; lane && step < maxInsertionsSearched && draft.is(operands[0], Op::InsertElement); ++step) {
    const APInt *inserted = draft.integer(draft.operand(operands[0], 2));
    if (!inserted)
      break;
    if (APInt::isSameValue(*inserted, *lane))
      return draft.operand(operands[0], 1);
    operands[0] = draft.operand(operands[0], 0);
  }
  return std::nullopt;
}

Folded foldAggregate(Builder &builder, Node &node, Operands &operands) {
  if (node.op == Op::ExtractValue)
    return foldExtractValue(builder, node, operands);
  return node.op == Op::InsertValue ? foldInsertValue(builder.draft, node, operands)
                                    : foldExtractElement(builder.draft, operands);
}

} // namespace weir
