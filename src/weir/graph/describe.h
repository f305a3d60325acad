#pragma once

#include "weir/graph/draft.h"

namespace weir {

/// Given the debug node that declares a slot as a source variable's home, describes the piece of the slot
/// with this offset and type once it is a value. Adds nothing if the piece is no plain part of the variable.
void describePiece(Context &context, const Node &declaration, uint64_t offset, Type *type,
                   SmallVectorImpl<Draft::Description> &descriptions);

/// The declaration's record, narrowed to `bytes` at `offset`; nothing if they are no plain part of the variable.
std::optional<DebugRecord> narrowed(const DebugRecord &declaration, uint64_t offset, uint64_t bytes);

} // namespace weir
