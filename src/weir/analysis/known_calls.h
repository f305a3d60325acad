#pragma once

#include "weir/graph/program.h"

namespace weir {

/// The calls of each internal function that is used in no other way, so that all its callers are known.
class KnownCalls {
public:
  explicit KnownCalls(Program &program);

  struct Site {
    Symbol *caller;
    Value node;
  };
  /// Empty if the function is external, used as a value, or has a signature that must stay.
  ArrayRef<Site> of(const Symbol &callee) const;

private:
  llvm::DenseMap<const Symbol *, SmallVector<Site, 2>> sites;
};

} // namespace weir
