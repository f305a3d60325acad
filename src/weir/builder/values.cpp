// The value sets of the builder's facts.
#include "weir/analysis/bits.h"
#include "weir/builder/builder.h"
#include "weir/graph/call.h"

namespace weir {

using llvm::CmpInst;

static constexpr unsigned maxDepth = 3;
/// A merge with more edges tells nothing. So many entries of a table are read one by one.
static constexpr unsigned maxEdges = 32, maxIndices = 12;

void Facts::describeMerge(Value port) {
  const Draft &draft = builder.draft;
  Type *type = draft[port].type;
  if (effort == Effort::Shallow || draft[port].operandCount > maxEdges)
    return;
  if (type->isIntegerTy()) {
    ValueSet all = ValueSet::none(type->getIntegerBitWidth());
    for (auto [column, operand] : llvm::enumerate(draft.operands(port))) {
      Viewpoint from(*this, *builder.sourceOf(port, column));
      all = all.join(valuesAt(operand));
      if (all.range.isFullSet() && all.bits.isUnknown())
        return;
    }
    describe(port, all);
  }
}

ValueSet Facts::valuesAt(Value value, unsigned depth) {
  const Draft &draft = builder.draft;
  if (const APInt *constant = draft.integer(value))
    return ValueSet(*constant);
  ValueSet values = effort == Effort::Shallow || value.isConstant() ? ValueSet(rangeOf(draft, value))
                                                                    : valuesOfDefinition(value, depth);
  forEach(value, [&](const Fact &fact) {
    if (const APInt *bound = draft.integer(fact.other))
      values.narrow(fact.predicate, ValueSet(*bound));
    else if (fact.predicate != CmpInst::ICMP_NE && (!fact.isAssumed || isNeverPoison(fact.other)))
      values.narrow(fact.predicate, depth == 0 && effort != Effort::Shallow
                                        ? valuesAt(fact.other, maxDepth)
                                        : ValueSet::full(values.range.getBitWidth()));
    return false;
  });
  return values;
}

ValueSet Facts::valuesOfDefinition(Value value, unsigned depth) {
  const Draft &draft = builder.draft;
  const Node &node = draft[value];
  unsigned width = node.type->getIntegerBitWidth();
  if (node.op == Op::Port)
    return valuesOfPort(value, depth);
  auto of = [&](unsigned i) {
    Value operand = draft.operand(value, i);
    return depth < maxDepth || operand.isConstant() ? valuesAt(operand, depth + 1)
                                                    : ValueSet::full(draft.typeOf(operand)->getIntegerBitWidth());
  };
  if (has(node.op, trait::Binary))
    return ValueSet::apply(node.op, node.flags, of(0), of(1));
  // A conversion takes none of the depth. Two in a row would have folded, unless the first truncates.
  if (node.op == Op::ZExt || node.op == Op::SExt || node.op == Op::Trunc)
    return (draft.is(draft.operand(value, 0), Op::Trunc) ? of(0) : valuesAt(draft.operand(value, 0), depth))
        .convert(node.op, width);
  if (node.op == Op::Select && depth < maxDepth)
    return valuesOfChoice(value, depth);
  if (node.op == Op::Call && depth < maxDepth)
    return valuesOfCall(value, depth);
  if (node.op == Op::Parameter)
    if (std::optional<llvm::ConstantRange> range = draft.function().getArg(node.detail)->getRange())
      return ValueSet(*range);
  if (node.op != Op::Load)
    return ValueSet::full(width);
  return valuesInMemory(value, depth).value_or(ValueSet(rangeOf(draft, value)));
}

ValueSet Facts::valuesOfCall(Value id, unsigned depth) {
  const Draft &draft = builder.draft;
  CallView call(draft, id);
  if (llvm::Attribute range = draft[id].call().attributes.getRetAttr(llvm::Attribute::Range); range.isValid())
    return ValueSet(range.getRange());
  if (!llvm::ConstantRange::isIntrinsicSupported(call.intrinsic()))
    return ValueSet::full(draft[id].type->getIntegerBitWidth());
  SmallVector<llvm::ConstantRange, 2> ranges;
  for (Value argument : call.arguments())
    ranges.push_back(valuesAt(argument, depth + 1).range);
  return ValueSet(llvm::ConstantRange::intrinsic(call.intrinsic(), ranges));
}

/// A merge gives only what the edges pass that can have led here.
ValueSet Facts::valuesOfPort(Value port, unsigned depth) {
  constexpr unsigned maxEdgesTraced = 4;
  const Draft &draft = builder.draft;
  unsigned width = draft[port].type->getIntegerBitWidth(), edges = draft[port].operandCount;
  SmallVector<unsigned, maxEdgesTraced> possible;
  bool traces =
      depth == 0 && edges - 1 < maxEdgesTraced && builder.sourceOf(port, 0) && draft[port].detail != draft.current();
  for (unsigned column = 0; traces && column < edges; ++column)
    if (builder.mayHaveArrived(draft[port].detail, column))
      possible.push_back(column);
  if (!traces || possible.size() == edges) {
    auto known = portValues.find(port);
    return known == portValues.end() ? ValueSet::full(width) : known->second;
  }
  ValueSet all = ValueSet::none(width);
  for (unsigned column : possible) {
    Viewpoint from(*this, *builder.sourceOf(port, column));
    all = all.join(valuesAt(draft.operand(port, column), depth + 1));
  }
  return all;
}

/// Each choice is narrowed by the condition, as if it were an arm.
ValueSet Facts::valuesOfChoice(Value select, unsigned depth) {
  ArrayRef<Value> in = builder.draft.operands(select);
  auto ofArm = [&](unsigned i) {
    if (in[i].isConstant())
      return valuesAt(in[i]);
    Supposition supposition(*this, in[0], i == 1);
    return valuesAt(in[i], depth + 1);
  };
  if (const APInt *known = builder.draft.integer(refine(in[0])))
    return ofArm(known->isZero() ? 2 : 1);
  return ofArm(1).join(ofArm(2));
}

std::optional<ValueSet> Facts::valuesInMemory(Value load, unsigned depth) {
  const Draft &draft = builder.draft;
  Type *type = draft[load].type;
  Value pointer = draft.operand(load, 0), object = draft.addressOf(pointer).base;

  auto *global = draft.constant<llvm::GlobalVariable>(object);
  if (!global)
    return std::nullopt;

  if (std::optional<llvm::ConstantRange> range =
          pointer == object ? builder.analyses.globals.rangeOf(global, type) : std::nullopt)
    return ValueSet(*range);
  if ((draft[load].effects & effect::Reads) || !global->hasDefinitiveInitializer() || depth >= maxDepth)
    return std::nullopt;

  // An index with many values is taken to reach the whole table, which is read only once.
  auto size = int64_t(draft.sizeOfObject(object).value_or(0));
  SmallVector<int64_t, 16> offsets{0};
  for (unsigned level = 0; pointer != object; ++level) {
    LinearAddress address(draft, pointer);
    if (address.base == pointer || (address.index && address.scale <= 0))
      return std::nullopt;
    auto indices =
        address.index ? valuesAt(address.index, depth + 1).enumerate(maxIndices) : SmallVector<APInt, 8>{APInt(1, 0)};
    if (!indices && level == 0 && address.base == object && llvm::isPowerOf2_64(address.scale))
      return builder.analyses.tables.valuesInColumn(*global, type, address.offset & (address.scale - 1), address.scale);
    if (!indices || offsets.size() * indices->size() > maxIndices)
      return std::nullopt;
    SmallVector<int64_t, 16> sums;
    for (int64_t offset : offsets)
      for (const APInt &index : *indices) {
        APInt wide = address.extension == Op::SExt ? index.sextOrTrunc(64) : index.zextOrTrunc(64);
        sums.push_back(int64_t(wide.getZExtValue() * address.scale + offset + address.offset));
      }
    offsets = std::move(sums);
    pointer = address.base;
  }
  llvm::erase_if(offsets, [&](int64_t offset) { return offset < 0 || offset >= size; });
  return valuesInTable(*global, type, offsets);
}

} // namespace weir
