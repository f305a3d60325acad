#pragma once

#include "weir/graph/node.h"

namespace weir {

/// Adapts a callee's nodes to one place where they are inlined: locations get the call as their
/// `inlinedAt`, and what identifies one activation or one loop is dropped or made anew.
class Relocator {
public:
  Relocator(const NodeTable &caller, const Node &call, const llvm::Function &callee);

  /// False for a debug record or a declaration of alias scopes that has no meaning at the new place.
  bool keeps(const NodeTable &callee, Value node) const;
  void relocate(Node &node);

private:
  llvm::DILocation *relocate(llvm::DILocation *location);
  llvm::MDNode *renewLoopId(llvm::MDNode *id);

  Context &context;
  llvm::DILocation *site;
  bool calleeHasLocations;
  bool keepsLines; ///< Else all of the body counts as the line of the call.
  llvm::DILocation *inlinedAt = nullptr;
  llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *> chains;
  llvm::DenseMap<llvm::DILocation *, llvm::DILocation *> locations;
};

} // namespace weir
