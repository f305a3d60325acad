#include "weir/pipeline/runner.h"

#include "weir/graph/verify.h"
#include "weir/lift/lift.h"
#include "weir/lower/lower.h"
#include "weir/transform/inline/policy.h"
#include "weir/view/print.h"

#include <llvm/Support/PrettyStackTrace.h>

namespace weir {
namespace {

template <typename Function> bool isAmong(ArrayRef<const Pass *> passes, Function function) {
  return llvm::any_of(passes, [&](const Pass *pass) { return pass->run == decltype(pass->run)(function); });
}

template <typename Function> llvm::StringRef nameOf(Function function) {
  return llvm::find_if(allPasses(), [&](const Pass &pass) { return pass.run == decltype(pass.run)(function); })->name;
}

/// Tells, in a crash report, what was running.
class CrashNote final : public llvm::PrettyStackTraceEntry {
public:
  CrashNote(llvm::StringRef pass, const Symbol &lambda) : pass(pass), lambda(lambda) {}
  void print(llvm::raw_ostream &out) const override {
    out << "Running Weir's pass '" << pass << "' on function '" << lambda.global->getName() << "'\n";
  }

private:
  llvm::StringRef pass;
  const Symbol &lambda;
};

} // namespace

Runner::Runner(Program &program, const Options &options)
    : workspace(program, options.level, options.seed), options(options) {}

llvm::Timer *Runner::timer(llvm::StringRef name) {
  return options.timesPasses ? &timers.try_emplace(name, name, name, timerGroup).first->second : nullptr;
}

void Runner::check(llvm::StringRef name, const Symbol &lambda) {
  if (options.verifiesEach && fault.empty())
    if (llvm::Error error = verify(*lambda.graph))
      fault = ("after '" + name + "': " + llvm::toString(std::move(error))).str();
}

void Runner::checkAll(llvm::StringRef name) {
  for (const Symbol &symbol : workspace.program.symbols)
    if (symbol.graph)
      check(name, symbol);
  if (llvm::is_contained(options.printAfter, name))
    print(*options.log << "; after " << name << '\n', workspace.program);
}

Progress Runner::run(Pass::OnLambda pass, Symbol &lambda) {
  bool applies = lambda.isOptimizable() || (lambda.graph && pass == inlineMandatory);
  if (!applies || !fault.empty() || isAmong(options.without, pass))
    return Progress::None;
  llvm::StringRef name = nameOf(pass);
  Progress progress = [&] {
    CrashNote note(name, lambda);
    llvm::TimeRegion timing(timer(name));
    return pass(workspace, lambda);
  }();
  check(name, lambda);
  if (llvm::is_contained(options.printAfter, name))
    print(*options.log << "; after " << name << '\n', *lambda.graph);
  if (options.shufflesEach && progress != Progress::None && pass != shuffle)
    run(shuffle, lambda);
  return progress;
}

void Runner::run(Pass::OnGroup pass, const Group &group) {
  if (isAmong(options.without, pass))
    return;
  llvm::StringRef name = nameOf(pass);
  {
    llvm::TimeRegion timing(timer(name));
    pass(workspace, group);
  }
  if (llvm::is_contained(options.printAfter, name))
    for (const Symbol *lambda : group.members)
      if (lambda->graph)
        print(*options.log << "; after " << name << '\n', *lambda->graph);
}

void Runner::run(Pass::OnProgram pass) {
  if (isAmong(options.without, pass))
    return;
  llvm::StringRef name = nameOf(pass);
  {
    llvm::TimeRegion timing(timer(name));
    pass(workspace);
  }
  checkAll(name);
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
  {
    llvm::TimeRegion timing(timer("lift"));
    weir::lift(workspace.program, {.simplifies = !options.passes && options.level != Level::O0});
  }
  checkAll("lift");
}

void Runner::lower() {
  llvm::TimeRegion timing(timer("lower"));
  if (fault.empty())
    weir::lower(workspace.program);
}

llvm::Error Runner::finish() {
  if (options.timesPasses)
    timerGroup.print(*options.log, /*ResetAfterPrint=*/true);
  return fault.empty() ? llvm::Error::success() : llvm::createStringError("internal error " + fault);
}

} // namespace weir
