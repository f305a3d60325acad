#include "weir/pipeline/recorder.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace weir {

/// Calls `visit` with each plain piece of a text, and with the key and the value of each placeholder.
static void forEachPiece(llvm::StringRef text, llvm::StringRef target, llvm::StringRef function,
                         llvm::function_ref<void(llvm::StringRef, llvm::StringRef)> visit) {
  while (!text.empty()) {
    if (text.consume_front("{0}")) {
      visit("Subject", target);
    } else if (text.consume_front("{1}")) {
      visit("Function", function);
    } else {
      llvm::StringRef plain = text.take_front(text.find('{', 1));
      visit("String", plain);
      text = text.drop_front(plain.size());
    }
  }
}

std::string Recorder::Remark::words() const {
  std::string whole;
  forEachPiece(text, target, function, [&](llvm::StringRef /*key*/, llvm::StringRef piece) { whole += piece; });
  return budget.empty() ? whole : (whole + llvm::Twine(limit) + " " + budget).str();
}

Recorder::Recorder(Context &context, const Options &options)
    : module(context.module), options(options), limit(options.bisectLimit),
      wantsRemarks(options.onRemark || context.llvm().getLLVMRemarkStreamer() ||
                   context.llvm().getDiagHandlerPtr()->isAnyRemarkEnabled()) {
  if (limit || wantsRemarks)
    context.journal = this;
}

void Recorder::begin(llvm::StringRef name, const llvm::Function *current) {
  pass = name;
  function = current;
  ++run;
  namer.forget();
}

bool Recorder::permitsPass() {
  if (limit && ++bisection.steps == *limit)
    bisection.last = {pass.str(), function ? function->getName().str() : "", "began its sweep"};
  return !limit || bisection.steps <= *limit;
}

bool Recorder::step(const RemarkTarget &target, const char *text) {
  if (limit && ++bisection.steps == *limit) {
    Remark what = remarkOn(target, text, /*isMissed=*/false);
    Step &last = bisection.last.emplace(pass.str(), what.function.str(), what.words());
    if (const llvm::DILocation *at = what.location)
      last.place = (at->getFilename() + ":" + llvm::Twine(at->getLine()) + ":" + llvm::Twine(at->getColumn())).str();
  }
  return !limit || bisection.steps <= *limit;
}

Recorder::Remark Recorder::remarkOn(const RemarkTarget &target, const char *text, bool isMissed) {
  Mention mention = namer.mention(target);
  // A node that is being inlined is still in its callee's graph.
  const llvm::Function *owner = function ? function : mention.function;
  return {.pass = pass,
          .function = strings.save(owner ? owner->getName() : ""),
          .target = strings.save(mention.words),
          .text = strings.save(text),
          .location = mention.location,
          .isMissed = isMissed,
          .run = run};
}

/// Passes run in rounds, and would say much of the same in each.
void Recorder::add(const Remark &remark) {
  Topic topic{remark.pass, remark.function, remark.target, remark.location};
  if (!remark.isMissed)
    lastDone[topic] = run;
  if (!said.emplace(topic, remark.budget.empty() ? remark.text : remark.budget).second)
    return;
  remarks.push_back(remark);
  if (options.onRemark && !remark.isMissed)
    options.onRemark(remark.function, remark.words(), remark.location, /*isMissed=*/false);
}

void Recorder::remark(const RemarkTarget &target, const char *text, bool isMissed) {
  if (wantsRemarks)
    add(remarkOn(target, text, isMissed));
}

void Recorder::overBudget(const RemarkTarget &target, uint64_t budgetLimit, const char *budget) {
  if (!wantsRemarks)
    return;
  Remark remark = remarkOn(target, "did less for {0}: over the budget of ", /*isMissed=*/true);
  remark.budget = strings.save(budget);
  remark.limit = budgetLimit;
  add(remark);
}

void Recorder::emit(const Remark &remark, const llvm::Function &owner) {
  using Argument = llvm::DiagnosticInfoOptimizationBase::Argument;
  const char *name = strings.save("weir-" + remark.pass).data();
  llvm::DiagnosticLocation location =
      remark.location ? llvm::DiagnosticLocation(llvm::DebugLoc(remark.location)) : owner.getSubprogram();
  auto send = [&](llvm::DiagnosticInfoIROptimization &&diagnostic) {
    forEachPiece(remark.text, remark.target, remark.function,
                 [&](llvm::StringRef key, llvm::StringRef piece) { diagnostic << Argument(key, piece); });
    if (!remark.budget.empty())
      diagnostic << Argument("Limit", remark.limit) << " " << Argument("Budget", remark.budget);
    module.getContext().diagnose(diagnostic);
  };
  if (remark.isMissed)
    send(llvm::OptimizationRemarkMissed(name, remark.budget.empty() ? "Missed" : "OverBudget", location,
                                        &owner.front()));
  else
    send(llvm::OptimizationRemark(name, "Done", location, &owner.front()));
}

void Recorder::emitRemarks() {
  for (const Remark &remark : remarks) {
    auto done = lastDone.find({remark.pass, remark.function, remark.target, remark.location});
    // Without a location, the target that was done later may be another.
    bool isWithdrawn = remark.isMissed && remark.location && done != lastDone.end() && done->second > remark.run;
    if (isWithdrawn)
      continue;
    if (options.onRemark && remark.isMissed)
      options.onRemark(remark.function, remark.words(), remark.location, /*isMissed=*/true);
    // By name, since a function that got a new signature is a new object.
    if (const llvm::Function *owner = module.getFunction(remark.function); owner && !owner->empty())
      emit(remark, *owner);
  }
}

} // namespace weir
