// Values seen as runs of bytes in memory order, for accesses that overlap in part. Their types must
// pass `convertsToInteger`.
// In memory each byte is poison or not on its own, so what would spread poison to other bytes is frozen first.
#pragma once

#include "weir/builder/builder.h"

namespace weir {

/// The value of `type` that the bytes of `whole` hold from `offset` on.
Value extractBytes(Builder &builder, Value whole, uint64_t offset, Type *type);

/// `whole` with the bytes from `offset` on replaced by those of `part`.
Value insertBytes(Builder &builder, Value whole, uint64_t offset, Value part);

/// The same for an integer that is being loaded, all of which is poison if a part is.
Value joinBytes(Builder &builder, Value whole, uint64_t offset, Value part);

/// The value of `type` whose bytes are all `byte`.
Value repeatByte(Builder &builder, Value byte, Type *type);

} // namespace weir
