// Listens to the passes: counts their steps for bisection, and hands their remarks to LLVM.
#pragma once

#include "weir/pipeline/mention.h"
#include "weir/pipeline/pipeline.h"

#include <llvm/Support/StringSaver.h>

#include <set>

namespace weir {

class Recorder final : public Journal {
public:
  /// Becomes the context's journal, if the options or LLVM's remark settings ask for anything.
  Recorder(Context &context, const Options &options);

  /// Says what runs from now on. `current` is null for a pass on a group or on the program.
  void begin(llvm::StringRef name, const llvm::Function *current);
  /// Asks to run the pass that has begun.
  bool permitsPass();
  /// Must be called before lowering erases functions.
  void emitRemarks();

  bool step(const RemarkTarget &target, const char *text) override;
  void remark(const RemarkTarget &target, const char *text, bool isMissed) override;
  void overBudget(const RemarkTarget &target, uint64_t limit, const char *budget) override;

  Bisection bisection;

private:
  struct Remark {
    llvm::StringRef pass, function, target, text;
    const llvm::DILocation *location;
    bool isMissed;
    llvm::StringRef budget = {};
    uint64_t limit = 0;
    uint32_t run = 0;

    std::string words() const;
  };
  /// A pass, a function, a target and its location.
  using Topic = std::tuple<llvm::StringRef, llvm::StringRef, llvm::StringRef, const llvm::DILocation *>;

  Remark remarkOn(const RemarkTarget &target, const char *text, bool isMissed);
  void add(const Remark &remark);
  void emit(const Remark &remark, const llvm::Function &owner);

  llvm::Module &module;
  const Options &options;
  std::optional<uint64_t> limit;
  bool wantsRemarks;
  llvm::StringRef pass;
  const llvm::Function *function = nullptr;
  uint32_t run = 0;
  Namer namer;
  llvm::BumpPtrAllocator arena;
  llvm::UniqueStringSaver strings{arena};
  std::vector<Remark> remarks;
  std::set<std::pair<Topic, llvm::StringRef>> said;
  std::map<Topic, uint32_t> lastDone; ///< In which run.
};

} // namespace weir
