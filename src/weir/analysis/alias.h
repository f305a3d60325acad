// Whether two accesses can touch the same bytes.
//
// A query compares the two as they are within one iteration of every loop around both. It also holds
// across iterations if one of the two addresses is invariant in those loops.
#pragma once

#include "weir/graph/node.h"

#include <llvm/Support/ModRef.h>

#include <memory>

namespace weir {

/// Some bytes of memory.
struct Access {
  static constexpr uint64_t anywhere = ~uint64_t(0);

  /// With `bytes` of `anywhere`, any part of the object that the pointer is in.
  Access(const NodeTable &table, Value pointer, uint64_t bytes = anywhere, llvm::MDNode *typeTag = nullptr);
  /// What a load or store touches.
  static Access of(const NodeTable &table, const Node &node, ArrayRef<Value> operands);
  static Access of(const NodeTable &table, Value node) { return of(table, table[node], table.operands(node)); }

  Value object;   ///< What the pointer is derived from, as far back as can be seen.
  Value base;     ///< The pointer without its last constant offset...
  int64_t offset; ///< ...which is this.
  uint64_t bytes;
  llvm::MDNode *typeTag;
};

class AliasAnalysis {
public:
  AliasAnalysis();
  ~AliasAnalysis();

  bool mayAlias(const NodeTable &table, const Access &a, const Access &b);
  /// What a node may do to the bytes, of the things that `wanted` asks about.
  bool mayAccess(const NodeTable &table, Value node, const Access &access, llvm::ModRefInfo wanted);
  bool mayWrite(const NodeTable &table, Value node, const Access &access) {
    return mayAccess(table, node, access, llvm::ModRefInfo::Mod);
  }

private:
  bool typesMayAlias(llvm::MDNode *a, llvm::MDNode *b);
  bool callMayAccess(const NodeTable &table, Value node, const Access &access, llvm::ModRefInfo wanted);

  struct TypeRules;
  std::unique_ptr<TypeRules> typeRules;
};

} // namespace weir
