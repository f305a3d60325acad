#include "weir/graph/program.h"

#include "weir/graph/constants.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>

namespace weir {
namespace {

/// A way through the symbols, for LLVM's search for strongly connected components.
template <bool lambdasOnly> struct Walk {
  Symbol *root;
};

} // namespace
} // namespace weir

template <bool lambdasOnly> struct llvm::GraphTraits<weir::Walk<lambdasOnly>> {
  struct IsFollowed {
    bool operator()(const weir::Symbol *symbol) const { return !lambdasOnly || symbol->graph.has_value(); }
  };
  using NodeRef = weir::Symbol *;
  using ChildIteratorType = llvm::filter_iterator<NodeRef *, IsFollowed>;
  // NOLINTBEGIN(readability-identifier-naming): LLVM names these
  static NodeRef getEntryNode(const weir::Walk<lambdasOnly> &walk) { return walk.root; }
  static ChildIteratorType child_begin(NodeRef node) { return {node->references.begin(), node->references.end(), {}}; }
  static ChildIteratorType child_end(NodeRef node) { return {node->references.end(), node->references.end(), {}}; }
  // NOLINTEND(readability-identifier-naming)
};

namespace weir {

template <bool lambdasOnly> static std::vector<Group> components(ArrayRef<Symbol *> starts) {
  std::vector<Group> groups;
  if (starts.empty())
    return groups;
  Symbol root(*starts[0]->global);
  root.references.assign(starts);
  for (auto each = llvm::scc_begin(Walk<lambdasOnly>{&root}); (*each)[0] != &root; ++each)
    groups.push_back({SmallVector<Symbol *, 1>(ArrayRef(*each)), each.hasCycle()});
  if (lambdasOnly) {
    llvm::DenseMap<Symbol *, uint32_t> finished;
    for (Symbol *symbol : llvm::post_order(Walk<lambdasOnly>{&root}))
      finished.try_emplace(symbol, finished.size());
    for (Group &group : groups)
      llvm::sort(group.members, [&](Symbol *a, Symbol *b) { return finished[a] < finished[b]; });
  }
  return groups;
}

void Symbol::freeBody() {
  if (!std::exchange(keepsBody, false))
    return;
  for (llvm::Instruction &instruction : llvm::instructions(*function())) {
    instruction.dropDbgRecords();
    instruction.dropAllReferences();
  }
  for (llvm::BasicBlock &block : llvm::make_early_inc_range(*function())) {
    if (block.isEntryBlock() || block.hasAddressTaken())
      block.erase(block.begin(), block.end());
    else
      block.eraseFromParent();
  }
}

Program::Program(llvm::Module &module) : context(module) {
  for (llvm::GlobalValue &global : module.global_values())
    add(global);
}

static bool isIntrinsic(const llvm::GlobalValue &global) {
  const auto *function = dyn_cast<llvm::Function>(&global);
  return function != nullptr && function->isIntrinsic();
}

void Program::addReferences(SmallVectorImpl<Symbol *> &references, llvm::Value *operand) const {
  forEachSymbolIn(operand, [&](llvm::GlobalValue &global) {
    // Passes declare and call intrinsics without a word.
    if (Symbol *used = isIntrinsic(global) ? nullptr : symbolOf(&global))
      references.push_back(used);
  });
}

SmallVector<Symbol *, 2> Program::findReferences(const Symbol &symbol) const {
  SmallVector<Symbol *, 2> references;
  for (llvm::Value *operand : symbol.global->operands())
    addReferences(references, operand);
  if (symbol.graph && !symbol.keepsBody) {
    const Graph &graph = *symbol.graph;
    for (Value node : graph.all())
      for (Value operand : graph.operands(node))
        if (operand.isConstant() && !graph.integer(operand) && !graph.is(node, Op::Debug))
          addReferences(references, context[operand].value);
  } else if (symbol.function()) {
    for (llvm::Instruction &instruction : llvm::instructions(*symbol.function()))
      for (llvm::Value *operand : instruction.operands())
        addReferences(references, operand);
  }
  return references;
}

static void dropReferences(Symbol &symbol) {
  for (Symbol *used : symbol.references)
    --used->uses;
  symbol.references.clear();
}

void Program::updateReferences(Symbol &symbol) {
  dropReferences(symbol);
  symbol.references = findReferences(symbol);
  for (Symbol *used : symbol.references)
    ++used->uses;
}

void Program::remove(Symbol &symbol) {
  dropReferences(symbol);
  symbol.graph.reset();
  symbol.isRemoved = true;
}

std::vector<Group> Program::recursionGroups() {
  SmallVector<Symbol *, 0> all;
  for (Symbol &symbol : symbols)
    if (!symbol.isRemoved)
      all.push_back(&symbol);
  return components<false>(all);
}

std::vector<Group> Program::callOrder() {
  SmallVector<Symbol *, 0> ordered;
  for (const Group &group : recursionGroups())
    llvm::append_range(ordered, group.members);
  return components<true>(ordered);
}

} // namespace weir
