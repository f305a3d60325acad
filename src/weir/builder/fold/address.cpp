// Addresses, loads and stores. Canonical: an address is a chain of steps, each either a constant number
// of bytes or one index times a stride, so that one address has one number whatever types led to it.
#include "weir/builder/fold/fold.h"
#include "weir/graph/effects.h"
#include "weir/graph/fields.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

namespace weir {

using llvm::GEPNoWrapFlags;

/// A struct with more fields is loaded and stored whole.
static constexpr unsigned maxFieldsSplit = 8;
static constexpr uint64_t minBytesTransferred = 24;

Type *strideType(Context &context, uint64_t bytes) {
  Type *byte = Type::getInt8Ty(context.llvm());
  return bytes == 1 ? byte : llvm::ArrayType::get(byte, bytes);
}

static Folded foldByteStep(Builder &builder, Node &node, Operands &operands, const APInt &bytes) {
  const Draft &draft = builder.draft;
  Value base = operands[0];
  if (bytes.isZero())
    return base;
  auto inner = matchWithConstant(draft, base, Op::Gep);
  if (!inner || draft[base].operandCount != 2 || draft[base].payload != node.payload ||
      inner->constant.getBitWidth() != bytes.getBitWidth())
    return std::nullopt;
  GEPNoWrapFlags flags =
      GEPNoWrapFlags::fromRaw(node.flags).intersectForOffsetAdd(GEPNoWrapFlags::fromRaw(inner->flags));
  return builder.offset(inner->value, (inner->constant + bytes).getSExtValue(), flags);
}

Folded foldAddress(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  const llvm::DataLayout &layout = draft.layout();
  if (operands.size() == 1)
    return operands[0];
  Type *indexType = layout.getIndexType(node.type);
  Type *indexed = node.elementType();
  if (node.type->isVectorTy() || indexed->isScalableTy() || indexType->getIntegerBitWidth() > 64)
    return std::nullopt;
  if (operands.size() == 2 && draft.typeOf(operands[1]) == indexType) {
    const APInt *constant = draft.integer(operands[1]);
    if (indexed->isIntegerTy(8))
      return constant ? foldByteStep(builder, node, operands, *constant) : std::nullopt;
    if (!constant && indexed->isArrayTy() && indexed->getArrayElementType()->isIntegerTy(8) &&
        indexed->getArrayNumElements() > 1)
      return std::nullopt;
  }

  // Each partial sum of a GEP obeys its flags, so each step may keep them.
  GEPNoWrapFlags flags = GEPNoWrapFlags::fromRaw(node.flags);
  Value pointer = operands[0];
  forEachStep(draft, node, operands, [&](Value index, int64_t bytes) {
    Node step = node;
    step.payload = index ? strideType(builder.context(), bytes) : nullptr;
    pointer = index ? builder.add(step, {pointer, builder.resize(index, indexType, Op::SExt)})
                    : builder.offset(pointer, bytes, flags);
  });
  return pointer;
}

/// Uses what is known of a global's contents, and of all accesses to it in the module.
static Folded foldGlobalAccess(Builder &builder, Node &node, Operands &operands, llvm::GlobalVariable &global) {
  const Draft &draft = builder.draft;
  const GlobalFacts &facts = builder.analyses.globals;
  Access access = Access::of(draft, node, operands);
  if (node.op == Op::Store) {
    // A stored pointer may be what keeps a leak checker quiet.
    bool isUnread =
        facts.isUnread(&global, access) && (!draft.typeOf(operands[0])->isPointerTy() || operands[0].isConstant());
    // No store changes bytes that count as unwritten, and their loads no longer look.
    return isUnread || facts.isUnwritten(&global, access) ? Folded(Value()) : std::nullopt;
  }
  if (!global.hasDefinitiveInitializer() || !(global.isConstant() || facts.isUnwritten(&global, access)))
    return std::nullopt;
  node.flags |= flag::constantMemory;
  llvm::Constant *value =
      access.index || access.base != access.object
          ? llvm::ConstantFoldLoadFromUniformValue(global.getInitializer(), node.type, draft.layout())
          : llvm::ConstantFoldLoadFromConst(global.getInitializer(), node.type,
                                            APInt(64, access.offset, /*isSigned=*/true), draft.layout());
  return value ? Folded(builder.context().constant(value)) : std::nullopt;
}

static Value splitAggregate(Builder &builder, const Node &node, Operands &operands, Type *record) {
  Value whole = node.op == Op::Load ? builder.context().poison(record) : operands[0];
  for (unsigned i = 0; i < fieldCount(record); ++i) {
    Type *type = fieldType(record, i);
    uint64_t offset = fieldOffset(builder.draft.layout(), record, i);
    Value pointer = builder.offset(operands.back(), int64_t(offset));
    llvm::Align align = llvm::commonAlignment(node.align(), offset);
    if (node.op == Op::Load)
      whole = builder.add({.op = Op::InsertValue, .detail = i, .type = record, .location = node.location},
                          {whole, builder.load(type, pointer, align)});
    else
      builder.store(builder.add({.op = Op::ExtractValue, .detail = i, .type = type, .location = node.location}, whole),
                    pointer, align);
  }
  return whole;
}

/// The back end would move a large aggregate field by field.
static Folded storeByTransfer(Builder &builder, const Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  Value value = operands[0];
  std::optional<uint64_t> bytes = draft.storeSize(draft.typeOf(value));
  if (bytes.value_or(0) < minBytesTransferred)
    return std::nullopt;
  Value length = builder.context().integer(draft.layout().getIndexType(draft.typeOf(operands[1])), int64_t(*bytes));
  if (llvm::Value *byte =
          draft.constant(value) ? llvm::isBytewiseValue(draft.constant(value), draft.layout()) : nullptr) {
    builder.transfer(llvm::Intrinsic::memset, {operands[1], node.align()}, {builder.context().constant(byte), {}},
                     length);
    return Value();
  }
  if (!draft.is(value, Op::Load))
    return std::nullopt;
  Node load = draft[value];
  Value from = draft.operand(value, 0);
  // The copy reads with no type, so no store of any type may lie between.
  load.attachments = nullptr;
  if (builder.memory.find(load, from) != value)
    return std::nullopt;
  builder.transfer(llvm::Intrinsic::memmove, {operands[1], node.align()}, {from, load.align()}, length);
  return Value();
}

/// Loads both choices, so that no slot's address is selected: `std::min(a, b)` needs no memory.
static Folded loadEitherChoice(Builder &builder, const Node &node, Value choice) {
  const Draft &draft = builder.draft;
  SmallVector<Value, 3> in(draft.operands(choice));
  std::optional<uint64_t> bytes = draft.storeSize(node.type);
  Node plain = node;
  plain.effects = effect::Reads;
  plain.attachments = nullptr;
  std::array<Folded, 2> known;
  for (unsigned i : {0, 1}) {
    known[i] = builder.memory.find(plain, in[i + 1]);
    if (!known[i] && !(bytes && isAlwaysReadable(draft, in[i + 1], 0, *bytes, node.align())))
      return std::nullopt;
  }
  Value ifTrue = known[0] ? *known[0] : builder.add(plain, in[1]);
  return builder.select(in[0], ifTrue, known[1] ? *known[1] : builder.add(plain, in[2]));
}

Folded foldAccess(Builder &builder, Node &node, Operands &operands) {
  const Draft &draft = builder.draft;
  // Like LLVM, let what is there already stand for an undefined value.
  if (node.op == Op::Store && draft.constant<llvm::UndefValue>(operands[0]))
    return Value();
  Type *type = node.op == Op::Load ? node.type : draft.typeOf(operands[0]);
  if (type->isAggregateType() && fieldCount(type) <= maxFieldsSplit && !type->isScalableTy())
    return splitAggregate(builder, node, operands, type);
  if (node.op == Op::Store && type->isAggregateType())
    if (Folded result = storeByTransfer(builder, node, operands))
      return result;
  if (auto *global = draft.constant<llvm::GlobalVariable>(draft.addressOf(operands.back()).base))
    return foldGlobalAccess(builder, node, operands, *global);
  if (node.op == Op::Load && draft.is(operands[0], Op::Select))
    return loadEitherChoice(builder, node, operands[0]);
  return std::nullopt;
}

} // namespace weir
