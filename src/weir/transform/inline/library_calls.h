#pragma once

#include "weir/builder/builder.h"

namespace weir {

/// Builds cheaper code for a call of a library function, and gives its result; or gives nothing.
/// Unlike a folding rule, it may branch.
Value expandLibraryCall(Builder &builder, const Node &call, ArrayRef<Value> operands);

} // namespace weir
