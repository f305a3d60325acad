// How a pass says what it does and what it leaves undone. That feeds LLVM's remarks and bisection.
// When nobody listens, each call is one test of a pointer.
//
//   if (isDead(store) && permit({graph, store}, "removed {0}, which nothing reads"))
//
// In a text, `{0}` stands for the target ("the store", "the call of 'f'") and `{1}` for the function's name.
#pragma once

#include "weir/graph/node.h"

#include <llvm/Support/SaveAndRestore.h>

namespace weir {

/// What a report is about: a node, a function's whole graph, or a global.
struct RemarkTarget {
  RemarkTarget(const NodeTable &table, Value id) : context(table.context()), table(&table), id(id) {}
  /// A node that is about to be added to a draft.
  RemarkTarget(const NodeTable &table, const Node &node, ArrayRef<Value> operands)
      : context(table.context()), table(&table), node(&node), operands(operands) {}
  RemarkTarget(const NodeTable &table) : context(table.context()), table(&table) {}
  RemarkTarget(Context &context, const llvm::Value &value) : context(context), value(&value) {}

  Context &context;
  const NodeTable *table = nullptr;
  Value id;
  const Node *node = nullptr;
  ArrayRef<Value> operands;
  const llvm::Value *value = nullptr; ///< A global, or an `alloca` that is being lifted.
};

class Journal {
public:
  virtual ~Journal() = default;
  virtual bool step(const RemarkTarget &target, const char *text) = 0;
  virtual void remark(const RemarkTarget &target, const char *text, bool isMissed) = 0;
  virtual void overBudget(const RemarkTarget &target, uint64_t limit, const char *budget) = 0;
};

/// While it lives, nothing is reported or counted: for graphs that are built only to be looked at.
struct Unreported : llvm::SaveAndRestore<Journal *> {
  explicit Unreported(Context &context) : SaveAndRestore(context.journal, nullptr) {}
};

/// Asks to make one transformation that is too small for a remark. If bisection says no, it must not be made.
[[nodiscard]] inline bool permitQuietly(const RemarkTarget &target, const char *text) {
  return LLVM_LIKELY(!target.context.journal) || target.context.journal->step(target, text);
}

/// Reports a transformation that bisection has no say in.
inline void remark(const RemarkTarget &target, const char *text) {
  if (LLVM_UNLIKELY(target.context.journal))
    target.context.journal->remark(target, text, /*isMissed=*/false);
}

/// Asks to make one transformation, and reports it. Call it last, when nothing else stands in the way.
[[nodiscard]] inline bool permit(const RemarkTarget &target, const char *text) {
  if (!permitQuietly(target, text))
    return false;
  remark(target, text);
  return true;
}

/// Reports why something was not done. The report is withdrawn if the same pass does it in a later round.
inline void missed(const RemarkTarget &target, const char *text) {
  if (LLVM_UNLIKELY(target.context.journal))
    target.context.journal->remark(target, text, /*isMissed=*/true);
}

/// Whether an amount is over a work budget, which is then reported by name:
/// `exceeds({graph, load}, writers.size(), maxWriters, "writers in a loop")`.
inline bool exceeds(const RemarkTarget &target, uint64_t amount, uint64_t limit, const char *budget) {
  if (amount > limit && LLVM_UNLIKELY(target.context.journal))
    target.context.journal->overBudget(target, limit, budget);
  return amount > limit;
}

/// Reports a budget that is known to be spent.
inline void overBudget(const RemarkTarget &target, uint64_t limit, const char *budget) {
  exceeds(target, limit + 1, limit, budget);
}

} // namespace weir
