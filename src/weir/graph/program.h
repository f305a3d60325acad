// A module as a graph of symbols: lambdas (functions), deltas (variables, aliases) and imports,
// with an edge for each reference. Symbols that refer to each other form a recursion group.
#pragma once

#include "weir/graph/graph.h"

#include <deque>

namespace weir {

struct Symbol {
  explicit Symbol(llvm::GlobalValue &global) : global(&global) {}

  llvm::GlobalValue *global;
  /// A lambda's body. Imports, deltas, skipped functions and removed symbols have none.
  std::optional<Graph> graph;
  /// Why a function could not be lifted. It keeps its LLVM body.
  const char *skipReason = nullptr;
  /// The LLVM body is still there, and nothing has changed the graph: `optnone` asks for that.
  bool keepsBody = false;
  bool isRemoved = false;

  SmallVector<Symbol *, 2> references; ///< One entry for each use.
  uint32_t uses = 0;
  uint32_t revision = 0; ///< Counts the new bodies.

  llvm::Function *function() const { return dyn_cast<llvm::Function>(global); }
  bool isOptimizable() const { return graph.has_value() && !function()->hasOptNone(); }

  /// Gives a lambda a new body. Its references are stale until `Program::updateReferences`.
  void setGraph(Graph fresh) {
    graph = std::move(fresh);
    ++revision;
    freeBody();
  }
  /// Leaves only empty blocks: the entry, so that it stays a definition, and those whose address is taken.
  void freeBody();
};

/// A strongly connected set of symbols.
struct Group {
  SmallVector<Symbol *, 1> members;
  bool isRecursive;
};

class Program {
public:
  /// Makes a symbol for each global. The lifter then gives the lambdas their graphs.
  explicit Program(llvm::Module &module);

  Context context;
  std::deque<Symbol> symbols;

  Symbol *symbolOf(const llvm::GlobalValue *global) const { return index.lookup(global); }

  /// Gives a global that a pass has made its symbol.
  Symbol &add(llvm::GlobalValue &global) { return *(index[&global] = &symbols.emplace_back(global)); }
  /// What a symbol refers to now, once for each use.
  SmallVector<Symbol *, 2> findReferences(const Symbol &symbol) const;
  void updateReferences(Symbol &symbol);
  /// Drops a symbol's body and references. Lowering erases it from the module.
  static void remove(Symbol &symbol);

  /// The recursion groups, each after those that it refers to.
  std::vector<Group> recursionGroups();
  /// The same for lambdas alone, where a reference through a delta sets the order but makes no cycle.
  /// Within a group, callees come before callers as far as its cycles allow.
  std::vector<Group> callOrder();

private:
  void addReferences(SmallVectorImpl<Symbol *> &references, llvm::Value *operand) const;

  llvm::DenseMap<const llvm::GlobalValue *, Symbol *> index;
};

} // namespace weir
