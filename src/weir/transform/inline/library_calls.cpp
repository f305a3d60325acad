// String functions on constant strings, and square roots that cannot fail. LLVM's late passes simplify library calls
// too; these rules are the ones that they lack, or that let other code fold first.
#include "weir/transform/inline/library_calls.h"

#include "weir/analysis/bits.h"
#include "weir/graph/call.h"
#include "weir/graph/journal.h"

#include <llvm/Analysis/ValueTracking.h>

namespace weir {

/// The most bytes that are compared in line.
static constexpr size_t maxBytesCompared = 3;

/// The bytes of a constant string, up to and with its terminator.
static std::optional<llvm::StringRef> stringAt(const Draft &draft, Value pointer) {
  llvm::StringRef bytes;
  if (!draft.constant(pointer) || !llvm::getConstantStringInfo(draft.constant(pointer), bytes, /*TrimAtNul=*/false) ||
      !bytes.contains('\0'))
    return std::nullopt;
  return bytes.take_front(bytes.find('\0') + 1);
}

/// The first difference between the bytes at a pointer and those of a constant. Reads no byte after it.
static Value compareBytes(Builder &builder, Type *type, Value pointer, llvm::StringRef bytes, bool isConstantFirst) {
  Value zero = builder.context().zero(type);
  Label done = builder.addLabel();
  SmallVector<Value, 1> passed;
  for (size_t i = 0; builder.isReachable(); ++i) {
    Value byte = builder.load(Type::getInt8Ty(type->getContext()), builder.offset(pointer, int64_t(i)), {});
    Value left = builder.cast(Op::ZExt, byte, type), right = builder.context().integer(type, uint8_t(bytes[i]));
    if (isConstantFirst)
      std::swap(left, right);
    Value difference = builder.binary(Op::Sub, left, right);
    if (i + 1 == bytes.size()) {
      builder.jump(done, difference);
      break;
    }
    Label differs = builder.addLabel(), agrees = builder.addLabel();
    builder.branch({.op = Op::If, .location = builder.location},
                   builder.compare(llvm::CmpInst::ICMP_NE, difference, zero), {differs, agrees});
    if (builder.enter(differs, passed))
      builder.jump(done, difference);
    builder.enter(agrees, passed);
  }
  builder.enter(done, passed);
  return passed[0];
}

static Value expandComparison(Builder &builder, const Node &call, ArrayRef<Value> operands, uint64_t length) {
  const Draft &draft = builder.draft;
  std::optional<llvm::StringRef> first = stringAt(draft, operands[0]), second = stringAt(draft, operands[1]);
  if (first && second)
    return builder.context().integer(call.type, first->take_front(length).compare(second->take_front(length)));
  llvm::StringRef bytes = first.value_or(second.value_or("")).take_front(length);
  if (bytes.empty() || bytes.size() > (draft.function().hasMinSize() ? 1 : maxBytesCompared) ||
      !permit({draft, call, operands}, "replaced {0} by comparisons of bytes"))
    return {};
  return compareBytes(builder, call.type, operands[first ? 1 : 0], bytes, first.has_value());
}

Value expandLibraryCall(Builder &builder, const Node &call, ArrayRef<Value> operands) {
  const Draft &draft = builder.draft;
  CallView view(draft, call, operands);
  llvm::LibFunc known = llvm::NotLibFunc;
  if (!view.callee() || !view.callee()->getName().starts_with("s") || view.has(llvm::Attribute::NoBuiltin) ||
      view.hasBundles() || call.isMustTail() || !view.callee()->isDeclaration() ||
      !builder.analyses.library.getLibFunc(*view.callee(), known) ||
      !llvm::TargetLibraryInfo(builder.analyses.library, &draft.function()).has(known))
    return {};
  builder.location = call.location;
  switch (known) {
  case llvm::LibFunc_strcmp:
    return expandComparison(builder, call, operands, llvm::StringRef::npos);
  case llvm::LibFunc_strncmp:
    return draft.integer(operands[2])
               ? expandComparison(builder, call, operands, draft.integer(operands[2])->getLimitedValue())
               : Value();
  case llvm::LibFunc_sqrt:
  case llvm::LibFunc_sqrtf:
    // Only a negative number sets `errno`.
    return isNeverNegative(draft, operands[0]) && !draft.function().hasFnAttribute(llvm::Attribute::StrictFP) &&
                   permit({draft, call, operands}, "replaced {0} by the instruction, since it cannot fail")
               ? builder.intrinsic(llvm::Intrinsic::sqrt, call.type, operands[0])
               : Value();
  case llvm::LibFunc_strcpy: {
    std::optional<llvm::StringRef> bytes = stringAt(draft, operands[1]);
    if (!bytes || !permit({draft, call, operands}, "replaced {0} by a copy"))
      return {};
    builder.transfer(llvm::Intrinsic::memcpy, {operands[0], {}}, {operands[1], {}},
                     builder.context().integer(draft.layout().getIndexType(call.type), int64_t(bytes->size())));
    return operands[0];
  }
  default:
    return {};
  }
}

} // namespace weir
