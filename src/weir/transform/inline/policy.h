// Which calls are inlined.
#pragma once

#include "weir/analysis/heat.h"
#include "weir/graph/call.h"
#include "weir/transform/inline/fast_path.h"
#include "weir/transform/passes.h"

namespace weir {

/// A call, with its operands as they are in the caller's draft.
struct CallSite {
  const NodeTable &caller;
  uint32_t callerSize;
  const Node &node;
  ArrayRef<Value> operands;
  float frequency; ///< For one call of the caller.
  bool isCopy;     ///< It came with an inlined body, so the callee's count of uses leaves it out.
};

class InlinePolicy {
public:
  explicit InlinePolicy(Workspace &workspace) : workspace(workspace) {}

  Heat heat;

  /// Marks a lambda as optimized. Until then only `always_inline` gets it inlined.
  void finish(const Symbol &lambda) { summaries[&lambda] = summarize(lambda); }

  struct Choice {
    Symbol *callee = nullptr;
    /// Where the copy gives up and calls the callee after all, if only its fast path is inlined.
    SmallVector<Value, 2> slowLabels = {};
  };
  /// What to inline at a call. If there is a callee, the caller's attributes now allow for its body.
  Choice choose(const CallSite &site, bool onlyMandatory);

  /// The functions to test an indirect call for, so that each can be inlined. It calls no other.
  SmallVector<llvm::Function *, 4> chooseAmongCallees(const Graph &caller, Value site) const;

  /// Whether a call of an `always_inline` function was left in a lambda, for its caller to inline. No more will be.
  bool takeBackPostponed(const Symbol &lambda) { return std::exchange(postponing[lambda.function()], false); }

  /// Whether a finished lambda calls itself more than once. Its own fast path may then be inlined into it.
  bool recursesInTree(const llvm::Function &function) const {
    return summaries.lookup(workspace.program.symbolOf(&function)).ownCalls > 1;
  }

  /// Whether a function may take in slots of this size.
  bool suitsStack(const llvm::Function &caller, uint64_t frameBytes) const;

private:
  struct Summary {
    bool isPossible = true; ///< Its body means the same anywhere.
    bool isAdvisable = true;
    bool makesCalls = false;
    bool passesVectors = false; ///< To or from its callees, perhaps in a struct.
    uint32_t revision = 0, size = 0, ownCalls = 0;
    uint32_t vectorShare = 0; ///< In percent of its size.
    uint64_t frameBytes = 0;
    Type *exceptionType = nullptr;
    bool mayHaveFastPath = true;
    uint32_t fastPathSize = 0;
  };

  static Summary summarize(const Symbol &lambda);
  static bool takesFastPath(Choice &choice, Summary &summary, float allowed);
  bool accepts(const CallSite &site, const CallView &call, Choice &choice, bool onlyMandatory);
  float growthForSpeed(const CallSite &site, const Symbol &callee, const Summary &summary) const;
  bool isWorthwhile(const CallSite &site, Choice &choice, Summary &summary) const;

  bool postpones(const CallSite &site, const Symbol &callee);
  bool agreeOnExceptions(const llvm::Function &caller, Type *calleeType);
  bool mergeAttributes(llvm::Function &caller, const llvm::Function &callee, bool isMandatory);

  Workspace &workspace;
  llvm::DenseMap<const Symbol *, Summary> summaries;
  llvm::DenseMap<const llvm::Function *, Type *> exceptionTypes;
  llvm::DenseMap<const llvm::Function *, bool> postponing;
  struct Merged {
    bool areCompatible;
    std::optional<llvm::AttributeSet> attributes;
  };
  llvm::DenseMap<std::pair<llvm::AttributeSet, llvm::AttributeSet>, Merged> merges;
};

} // namespace weir
