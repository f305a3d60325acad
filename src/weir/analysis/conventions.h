// What Weir knows of how functions are compiled and called. A pass that makes a function, or changes a signature,
// keeps within it.
#pragma once

#include "weir/graph/context.h"

namespace weir {

/// Whether each attribute of a function or call is one that Weir knows, and that names no parameter by its position.
bool hasOnlyKnownAttributes(llvm::AttributeList attributes);

/// What is left of a function's attributes for a part of it: how to compile it, but nothing about what it does.
llvm::AttributeSet settingsOf(const llvm::Function &function);

/// Whether code means the same in a function that this one calls. Not so if it is entered or left in a special way,
/// as an interrupt handler is.
bool mayDelegate(const llvm::Function &function);

/// Whether a function that is compiled like this one may get a new parameter or result of a type.
bool isPassable(const llvm::Function &function, Type *type);

} // namespace weir
