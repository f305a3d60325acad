#include "weir/pipeline/runner.h"

#include "weir/graph/verify.h"
#include "weir/lift/lift.h"
#include "weir/lower/lower.h"
#include "weir/transform/inline/policy.h"
#include "weir/view/print.h"

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TimeProfiler.h>

namespace weir {

template <typename Function> static const Pass &entryOf(Function function) {
  return *llvm::find_if(allPasses(), [&](const Pass &pass) { return pass.run == decltype(pass.run)(function); });
}

/// While it lives, a pass is timed, traced, and named in the report of a crash.
class Runner::Activity final : public llvm::PrettyStackTraceEntry {
public:
  Activity(Runner &runner, llvm::StringRef pass, const Symbol *lambda)
      : options(runner.options), pass(pass), function(lambda ? lambda->global->getName() : ""),
        timing(std::in_place, runner.timer(pass)) {
    if (options.tracesPasses)
      trace.emplace(("weir-" + pass).str(), function);
  }

  /// Stops the clocks. A crash while the result is checked is still the pass's.
  void stop() {
    trace.reset();
    timing.reset();
  }

  void print(llvm::raw_ostream &out) const override {
    out << "Running Weir's pass '" << pass << "' on ";
    if (function.empty())
      out << "the module\n";
    else
      out << "function '" << function << "'\n";
    if (!options.reproduction.empty())
      out << "\tTo reproduce: " << options.reproduction << '\n';
  }

private:
  const Options &options;
  llvm::StringRef pass, function;
  std::optional<llvm::TimeRegion> timing;
  std::optional<llvm::TimeTraceScope> trace;
};

Runner::Runner(Program &program, const Options &options)
    : workspace(program, options.level, options.seed), recorder(program.context, options), options(options) {
  workspace.checksBounds = options.checksBounds;
  workspace.hasMatchers = options.hasMatchers;
  workspace.inlineThreshold = options.inlineThreshold;
}

llvm::Timer *Runner::timer(llvm::StringRef name) {
  return options.timesPasses ? &timers.try_emplace(name, name, name, timerGroup).first->second : nullptr;
}

bool Runner::permits(const Pass &pass, const Symbol *lambda) {
  if (!fault.empty() || llvm::is_contained(options.without, &pass))
    return false;
  if (!workspace.program.context.journal)
    return true;
  recorder.begin(pass.name, lambda ? lambda->function() : nullptr);
  // A program may not link without it.
  return pass.run == decltype(pass.run)(passes::alwaysInline) || recorder.permitsPass();
}

void Runner::report(llvm::StringRef name, llvm::Error error) {
  std::string message = llvm::toString(std::move(error));
  if (!message.empty() && fault.empty())
    fault = ("internal error after '" + name + "': " + message).str();
}

void Runner::review(llvm::StringRef name, const Symbol &lambda) {
  if (options.verifiesEach && fault.empty())
    report(name, verify(*lambda.graph));
  if (options.afterPass && fault.empty())
    options.afterPass(name, *lambda.graph);
}

void Runner::reviewAll(llvm::StringRef name) {
  for (const Symbol &symbol : workspace.program.symbols) {
    if (symbol.graph)
      review(name, symbol);
    if (options.verifiesEach)
      report(name, verifyReferences(workspace.program, symbol));
  }
  if (llvm::is_contained(options.printAfter, name))
    print(*options.log << "; after " << name << '\n', workspace.program);
}

Progress Runner::run(Pass::OnLambda pass, Symbol &lambda) {
  if (!lambda.isOptimizable() && !(lambda.graph && pass == passes::alwaysInline))
    return Progress::None;
  const Pass &entry = entryOf(pass);
  if (lambda.graph->callsReturnsTwice() && !entry.keepsOrder && !entry.isLoaded)
    return Progress::None;
  if (!permits(entry, &lambda))
    return pass == passes::inlineCalls ? run(passes::alwaysInline, lambda) : Progress::None;
  Activity activity(*this, entry.name, &lambda);
  Progress progress = pass(workspace, lambda);
  activity.stop();
  review(entry.name, lambda);
  if (llvm::is_contained(options.printAfter, entry.name))
    print(*options.log << "; after " << entry.name << '\n', *lambda.graph);
  if (options.shufflesEach && progress != Progress::None && pass != passes::shuffle)
    run(passes::shuffle, lambda);
  return progress;
}

void Runner::run(Pass::OnGroup pass, const Group &group) {
  const Pass &entry = entryOf(pass);
  if (!permits(entry, group.members.size() == 1 ? group.members.front() : nullptr))
    return;
  Activity activity(*this, entry.name, group.members.front());
  pass(workspace, group);
  activity.stop();
  for (const Symbol *lambda : group.members) {
    if (!lambda->graph)
      continue;
    review(entry.name, *lambda);
    if (options.verifiesEach)
      report(entry.name, verifyReferences(workspace.program, *lambda));
    if (llvm::is_contained(options.printAfter, entry.name))
      print(*options.log << "; after " << entry.name << '\n', *lambda->graph);
  }
}

void Runner::run(Pass::OnProgram pass) {
  const Pass &entry = entryOf(pass);
  if (!permits(entry, nullptr))
    return;
  Activity activity(*this, entry.name, nullptr);
  pass(workspace);
  activity.stop();
  reviewAll(entry.name);
}

void Runner::run(const Pass &pass) {
  if (const auto *onProgram = std::get_if<Pass::OnProgram>(&pass.run))
    return run(*onProgram);
  for (const Group &group : workspace.program.callOrder()) {
    if (const auto *onGroup = std::get_if<Pass::OnGroup>(&pass.run)) {
      run(*onGroup, group);
      continue;
    }
    for (Symbol *lambda : group.members) {
      if (!lambda->graph)
        continue;
      if (run(std::get<Pass::OnLambda>(pass.run), *lambda) != Progress::None)
        workspace.program.updateReferences(*lambda);
      workspace.inlining->finish(*lambda);
    }
  }
}

void Runner::lift() {
  recorder.begin("lift", nullptr);
  Activity activity(*this, "lift", nullptr);
  weir::lift(workspace.program, {.simplifies = !options.passes && options.level != Level::O0});
  activity.stop();
  reviewAll("lift");
}

void Runner::lower() {
  if (!fault.empty())
    return;
  recorder.emitRemarks();
  workspace.program.context.journal = nullptr;
  if (options.beforeLowering)
    if (llvm::Error error = options.beforeLowering(workspace.program))
      fault = llvm::toString(std::move(error));
  Activity activity(*this, "lower", nullptr);
  weir::lower(workspace.program);
}

llvm::Error Runner::finish() {
  if (options.timesPasses)
    timerGroup.print(*options.log, /*ResetAfterPrint=*/true);
  return fault.empty() ? llvm::Error::success() : llvm::createStringError(fault);
}

} // namespace weir
