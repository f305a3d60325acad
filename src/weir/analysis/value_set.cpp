#include "weir/analysis/value_set.h"

#include "weir/analysis/transfer.h"

namespace weir {

using llvm::CmpInst;
using llvm::ConstantRange;
using llvm::KnownBits;

/// Sets this small are combined value by value.
static constexpr unsigned maxEnumerated = 4;

ValueSet::ValueSet(const APInt &value)
    : range(value), bits(KnownBits::makeConstant(value)),
      smallValues(value.ult(64) ? uint64_t(1) << value.getZExtValue() : 0), hasOneBitAtMost(value.popcount() <= 1) {}

void ValueSet::tighten() {
  if (isEmpty())
    return;
  if (!bits.isUnknown())
    range = range.intersectWith(ConstantRange::fromKnownBits(bits, /*IsSigned=*/false));
  if (smallValues == ~uint64_t(0) || isEmpty() || !range.getUnsignedMax().ult(64))
    return;
  unsigned width = range.getBitWidth();
  uint64_t left = smallValues & llvm::maskTrailingOnes<uint64_t>(range.getUnsignedMax().getZExtValue() + 1) &
                  ~llvm::maskTrailingOnes<uint64_t>(range.getUnsignedMin().getZExtValue());
  range = left == 0
              ? ConstantRange::getEmpty(width)
              : ConstantRange::getNonEmpty(APInt(width, std::countr_zero(left)), APInt(width, llvm::Log2_64(left)) + 1);
}

bool ValueSet::contains(const APInt &value) const {
  return range.contains(value) && !bits.Zero.intersects(value) && bits.One.isSubsetOf(value) &&
         (value.uge(64) || (smallValues >> value.getZExtValue() & 1) != 0) &&
         (!hasOneBitAtMost || value.popcount() <= 1);
}

bool ValueSet::contains(const ValueSet &other) const {
  if (other.isEmpty())
    return true;
  if (!range.contains(other.range) || !bits.Zero.isSubsetOf(other.bits.Zero) || !bits.One.isSubsetOf(other.bits.One) ||
      (hasOneBitAtMost && !other.hasOneBitAtMost))
    return false;
  for (uint64_t extra = other.smallValues & ~smallValues; extra != 0; extra &= extra - 1)
    if (unsigned value = std::countr_zero(extra);
        llvm::isUIntN(range.getBitWidth(), value) && other.contains(APInt(range.getBitWidth(), value)))
      return false;
  return true;
}

std::optional<SmallVector<APInt, 8>> ValueSet::enumerate(unsigned limit) const {
  if (range.isSizeLargerThan(smallValues == ~uint64_t(0) ? limit : 64))
    return std::nullopt;
  SmallVector<APInt, 8> values;
  APInt value = range.getLower();
  for (bool isFirst = range.isFullSet(); isFirst || value != range.getUpper(); ++value, isFirst = false)
    if (contains(value))
      values.push_back(value);
  return values.size() <= limit ? std::optional(values) : std::nullopt;
}

ValueSet ValueSet::join(const ValueSet &other) const {
  if (isEmpty() || other.isEmpty())
    return isEmpty() ? other : *this;
  ValueSet result(range.unionWith(other.range));
  result.bits = bits.intersectWith(other.bits);
  result.smallValues = smallValues | other.smallValues;
  result.hasOneBitAtMost = hasOneBitAtMost && other.hasOneBitAtMost;
  return result;
}

void ValueSet::meet(const ValueSet &other) {
  range = range.intersectWith(other.range);
  smallValues &= other.smallValues;
  tighten();
}

void ValueSet::narrow(Predicate predicate, const ValueSet &other) {
  range = range.intersectWith(ConstantRange::makeAllowedICmpRegion(predicate, other.range));
  if (const APInt *excluded = other.range.getSingleElement();
      excluded && predicate == CmpInst::ICMP_NE && excluded->ult(64))
    smallValues &= ~(uint64_t(1) << excluded->getZExtValue());
  tighten();
}

static std::optional<APInt> combine(Op op, const APInt &a, const APInt &b) {
  switch (op) {
  case Op::Add:
    return a + b;
  case Op::Sub:
    return a - b;
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  default:
    return std::nullopt;
  }
}

ValueSet ValueSet::apply(Op op, uint8_t flags, const ValueSet &a, const ValueSet &b) {
  unsigned width = a.range.getBitWidth();
  if (auto left = a.enumerate(maxEnumerated); left && combine(op, a.bits.One, a.bits.One))
    if (auto right = b.enumerate(maxEnumerated)) {
      ValueSet result = none(width);
      for (const APInt &x : *left)
        for (const APInt &y : *right)
          result = result.join(ValueSet(*combine(op, x, y)));
      return result;
    }
  ValueSet result(
      transferRange(op, flags, width, [&](unsigned i) -> const ConstantRange & { return (i == 0 ? a : b).range; }));
  result.bits = transferBits(op, width, [&](unsigned i) -> const KnownBits & { return (i == 0 ? a : b).bits; });
  result.hasOneBitAtMost =
      ((op == Op::Shl || op == Op::LShr || op == Op::And) && a.hasOneBitAtMost) || (op == Op::And && b.hasOneBitAtMost);
  result.tighten();
  return result;
}

ValueSet ValueSet::convert(Op op, unsigned width) const {
  ValueSet result(transferRange(op, 0, width, [&](unsigned) -> const ConstantRange & { return range; }));
  result.bits = transferBits(op, width, [&](unsigned) -> const KnownBits & { return bits; });
  result.hasOneBitAtMost = hasOneBitAtMost && op != Op::SExt;
  if (!isEmpty() && range.getUnsignedMax().isIntN(std::min(width, range.getBitWidth()) - (op == Op::SExt ? 1 : 0)))
    result.smallValues = smallValues;
  return result;
}

std::optional<bool> ValueSet::compare(Predicate predicate, const ValueSet &other) const {
  if (range.icmp(predicate, other.range))
    return true;
  if (range.icmp(CmpInst::getInversePredicate(predicate), other.range))
    return false;
  if (const APInt *value = other.range.getSingleElement(); value && CmpInst::isEquality(predicate) && !contains(*value))
    return predicate == CmpInst::ICMP_NE;
  return std::nullopt;
}

} // namespace weir
