#pragma once

#include "weir/analysis/value_set.h"

namespace weir {

/// The values of a loop port so far, in an optimistic search. They only grow, and soon stop.
struct Growing {
  /// Takes in more values. Returns whether the set grew. A bound that moves jumps to the next of the
  /// sorted `thresholds`, or after `patience` such jumps to the end of its sign.
  bool include(const ValueSet &more, ArrayRef<int64_t> thresholds, unsigned patience);

  ValueSet values;
  unsigned steps = 0;
};

} // namespace weir
