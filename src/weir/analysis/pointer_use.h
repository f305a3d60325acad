// The one answer to "what does this operand do with a pointer?".
#pragma once

#include "weir/analysis/access.h"

#include <llvm/Support/ModRef.h>

namespace weir {

struct PointerUse {
  enum class Kind : uint8_t {
    Step,   ///< The user is another address in the same object.
    Choice, ///< The user is a port or select, and may be this pointer.
    Comparison,
    Load,
    Store,
    Transfer, ///< One end of a copy or fill that is not volatile.
    Marker,   ///< The start or end of the object's lifetime.
    Release,  ///< The object is freed.
    Argument, ///< Any other call that neither keeps, returns nor compares it.
    Escape,   ///< It is stored, converted, returned or kept, and can no longer be followed.
  };

  PointerUse(const NodeTable &table, Value user, unsigned position);

  /// Whether the user touches known bytes through the pointer, and does nothing else with it.
  bool isAccess() const { return kind == Kind::Load || kind == Kind::Store || kind == Kind::Transfer; }
  bool reads() const { return llvm::isRefSet(access); }
  bool writes() const { return llvm::isModSet(access); }
  /// For a use that is no access, any part of the object.
  Access bytes() const;

  Kind kind = Kind::Escape;
  /// What the user itself does to the object.
  llvm::ModRefInfo access = llvm::ModRefInfo::NoModRef;

private:
  void classifyCall();

  const NodeTable &table;
  Value user;
  unsigned position;
};

} // namespace weir
