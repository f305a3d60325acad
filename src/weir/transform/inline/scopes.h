#pragma once

#include "weir/analysis/pointers.h"

namespace weir {

/// Keeps what `restrict` says of an inlined body, as alias scopes. Those speak of one activation, so each place gets
/// new ones: for the callee's `noalias` parameters, and for the scopes that it has from its own callees.
/// A scope's declaration hinders other passes, so this is only for callees with loops, which LLVM may vectorize.
class Scopes {
public:
  explicit Scopes(const Graph &callee);
  static bool areWorthKeeping(const Graph &callee) { return callee.hasLoops(); }

  /// The lists to declare where the body starts.
  SmallVector<llvm::MDNode *, 2> parameterLists() const;
  /// The list of scopes that stands for one of the callee's.
  llvm::MDNode *renew(llvm::MDNode *list);
  /// Gives the copy of a node its scopes. It must have none.
  void annotate(Value id, Node &copy);

private:
  const Graph &callee;
  SmallVector<std::pair<Value, llvm::MDNode *>, 2> parameters;
  const PointerUses *uses = nullptr;
  /// For each scope and domain of the callee, the new one.
  llvm::SmallDenseMap<const llvm::Metadata *, llvm::MDNode *, 4> renewed;
};

} // namespace weir
