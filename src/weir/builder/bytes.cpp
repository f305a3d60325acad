#include "weir/builder/bytes.h"

namespace weir {

static uint64_t bitsIn(const Builder &builder, Type *type) { return builder.draft.layout().getTypeSizeInBits(type); }

static Type *integerLike(const Builder &builder, Type *type) {
  return Type::getIntNTy(type->getContext(), bitsIn(builder, type));
}

static Value reinterpret(Builder &builder, Value value, Type *type) {
  Type *from = builder.draft.typeOf(value);
  if (from == type)
    return value;
  if (from->isPointerTy())
    value = builder.cast(Op::PtrToInt, value, integerLike(builder, from));
  if (!type->isPointerTy())
    return builder.cast(Op::BitCast, value, type);
  return builder.cast(Op::IntToPtr, builder.cast(Op::BitCast, value, integerLike(builder, type)), type);
}

/// The same for a value that only stands for its bytes, each of which is poison or not on its own.
static Value regroup(Builder &builder, Value value, Type *type) {
  Type *from = builder.draft.typeOf(value);
  bool joinsLanes =
      from->isVectorTy() && bitsIn(builder, from->getScalarType()) % bitsIn(builder, type->getScalarType()) != 0;
  return reinterpret(builder, joinsLanes ? builder.freeze(value) : value, type);
}

/// The index of the vector lane that a part is, or nothing.
static Value laneAt(Builder &builder, Type *whole, uint64_t offset, Type *part) {
  uint64_t bits = bitsIn(builder, part);
  bool isLane = whole->isVectorTy() && whole->getScalarSizeInBits() == bits && offset * 8 % bits == 0;
  return isLane ? builder.context().integer(APInt(64, offset * 8 / bits)) : Value();
}

static APInt shiftFor(const Builder &builder, Type *whole, uint64_t offset, Type *part) {
  uint64_t bits = bitsIn(builder, whole);
  return {unsigned(bits),
          builder.draft.layout().isLittleEndian() ? offset * 8 : bits - bitsIn(builder, part) - offset * 8};
}

Value extractBytes(Builder &builder, Value whole, uint64_t offset, Type *type) {
  Type *wholeType = builder.draft.typeOf(whole);
  if (wholeType == type || bitsIn(builder, wholeType) == bitsIn(builder, type))
    return regroup(builder, whole, type);
  if (Value lane = laneAt(builder, wholeType, offset, type))
    return reinterpret(
        builder,
        builder.add({.op = Op::ExtractElement, .type = wholeType->getScalarType(), .location = builder.location},
                    {whole, lane}),
        type);
  Value bits = regroup(builder, whole, integerLike(builder, wholeType));
  bits = builder.binary(Op::LShr, bits, shiftFor(builder, wholeType, offset, type));
  return reinterpret(builder, builder.cast(Op::Trunc, bits, integerLike(builder, type)), type);
}

Value joinBytes(Builder &builder, Value whole, uint64_t offset, Value part) {
  Type *wholeType = builder.draft.typeOf(whole), *partType = builder.draft.typeOf(part);
  Type *integer = integerLike(builder, wholeType);
  APInt shift = shiftFor(builder, wholeType, offset, partType);
  APInt mask = APInt::getLowBitsSet(shift.getBitWidth(), bitsIn(builder, partType)).shl(shift);
  Value kept = builder.binary(Op::And, reinterpret(builder, whole, integer), ~mask);
  Value fresh = builder.cast(Op::ZExt, reinterpret(builder, part, integerLike(builder, partType)), integer);
  return reinterpret(builder,
                     builder.binary(Op::Or, kept, builder.binary(Op::Shl, fresh, shift, flag::NUW), flag::Disjoint),
                     wholeType);
}

Value insertBytes(Builder &builder, Value whole, uint64_t offset, Value part) {
  Type *wholeType = builder.draft.typeOf(whole), *partType = builder.draft.typeOf(part);
  if (wholeType == partType || bitsIn(builder, wholeType) == bitsIn(builder, partType))
    return regroup(builder, part, wholeType);
  if (Value lane = laneAt(builder, wholeType, offset, partType))
    return builder.add({.op = Op::InsertElement, .type = wholeType, .location = builder.location},
                       {whole, regroup(builder, part, wholeType->getScalarType()), lane});
  Value frozen = builder.freeze(whole);
  return joinBytes(builder, frozen, offset, builder.freeze(part));
}

Value repeatByte(Builder &builder, Value byte, Type *type) {
  if (builder.draft.isZero(byte))
    return builder.context().zero(type);
  APInt ones = APInt::getSplat(bitsIn(builder, type), APInt(8, 1));
  return reinterpret(builder, builder.binary(Op::Mul, builder.cast(Op::ZExt, byte, integerLike(builder, type)), ones),
                     type);
}

} // namespace weir
