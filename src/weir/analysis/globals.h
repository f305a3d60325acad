// What the whole module does with its internal variables. A variable is private if its address only ever
// feeds loads and stores: then no pointer and no other module can reach it, and all its accesses are known.
// The facts stay true under optimization, which neither passes such an address on nor stores to new bytes.
#pragma once

#include "weir/analysis/access.h"
#include "weir/graph/call.h"
#include "weir/graph/program.h"

#include <llvm/IR/ConstantRange.h>

namespace weir {

class GlobalFacts {
public:
  /// Until this has run, nothing is known.
  void analyze(Program &program);

  bool isPrivate(const llvm::GlobalVariable *global) const { return find(global) && find(global)->isPrivate; }

  bool isNeverWritten(const llvm::GlobalVariable *global) const {
    return find(global) && find(global)->writes.empty() && !find(global)->restoresItself;
  }
  /// Whether no store changes, or nothing reads, any byte that an access to a global may touch.
  bool isUnwritten(const llvm::GlobalVariable *global, const Access &access) const;
  bool isUnread(const llvm::GlobalVariable *global, const Access &access) const;
  /// All values of an integer variable of this type, if only constants are stored in it.
  std::optional<llvm::ConstantRange> rangeOf(const llvm::GlobalVariable *global, Type *type) const;
  /// What a call may do to a global, other than through its arguments.
  llvm::ModRefInfo accessBy(const CallView &call, const llvm::GlobalVariable *global) const;

private:
  struct Variable {
    bool isPrivate = true, escapes = false, restoresItself = false;
    SmallVector<Access, 1> reads = {}, writes = {};
    std::optional<llvm::ConstantRange> range = {};
  };
  /// The private variables that a function and its callees touch.
  using Footprint = llvm::SmallDenseMap<const llvm::GlobalVariable *, llvm::ModRefInfo, 4>;

  const Variable *find(const llvm::GlobalVariable *global) const {
    auto found = variables.find(global);
    return found == variables.end() ? nullptr : &found->second;
  }
  void escape(const llvm::GlobalValue &symbol);
  Variable *visitConstant(const Context &context, Value constant);
  void visitUses(const Graph &graph);
  void visitUse(const Graph &graph, Value user, unsigned position, Variable &variable);
  bool addFootprint(const Graph &graph, const Group &group, Footprint &footprint) const;

  llvm::DenseMap<const llvm::GlobalVariable *, Variable> variables;
  /// A function without an entry may touch them all.
  llvm::DenseMap<const llvm::Function *, Footprint> footprints;
};

} // namespace weir
