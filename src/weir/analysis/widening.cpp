#include "weir/analysis/widening.h"

namespace weir {

using llvm::ConstantRange;

/// The smallest range between thresholds that holds `grown`, with only the bounds that left `old` moved.
static ConstantRange widen(const ConstantRange &old, const ConstantRange &grown, ArrayRef<int64_t> thresholds) {
  unsigned width = old.getBitWidth();
  APInt low = grown.getSignedMin(), high = grown.getSignedMax();
  if (width > 64)
    return ConstantRange::getFull(width);
  if (high.sgt(old.getSignedMax())) {
    const int64_t *next = llvm::lower_bound(thresholds, high.getSExtValue());
    high = next != thresholds.end() && llvm::isIntN(width, *next) ? APInt(width, *next, /*isSigned=*/true)
                                                                  : APInt::getSignedMaxValue(width);
  }
  if (low.slt(old.getSignedMin())) {
    const int64_t *next = llvm::upper_bound(thresholds, low.getSExtValue());
    low = next != thresholds.begin() && llvm::isIntN(width, next[-1]) ? APInt(width, next[-1], /*isSigned=*/true)
          : low.isNegative()                                          ? APInt::getSignedMinValue(width)
                                                                      : APInt::getZero(width);
  }
  return ConstantRange::getNonEmpty(low, high + 1);
}

bool Growing::include(const ValueSet &more, ArrayRef<int64_t> thresholds, unsigned patience) {
  if (values.contains(more))
    return false;
  ValueSet grown = values.join(more);
  unsigned width = grown.range.getBitWidth();
  if (values.isEmpty()) {
    values = grown;
    return true;
  }
  if (++steps > patience + 2) {
    values = ValueSet::full(width);
    return true;
  }
  // The states of a state machine are worth finding one by one.
  bool isFew = steps < patience && grown.enumerate(4).has_value();
  if (!isFew && !values.range.contains(grown.range)) {
    grown.range = widen(values.range, grown.range, steps <= patience ? thresholds : ArrayRef<int64_t>());
    grown.smallValues = ~uint64_t(0);
    // Only bits below those that still change can be expected to stay.
    unsigned stable = (grown.bits.Zero | grown.bits.One).countr_one();
    grown.bits.Zero.clearHighBits(width - stable);
    grown.bits.One.clearHighBits(width - stable);
  }
  if (steps > patience)
    grown.bits.resetAll();
  values = grown;
  return true;
}

} // namespace weir
