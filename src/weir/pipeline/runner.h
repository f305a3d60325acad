#pragma once

#include "weir/pipeline/recorder.h"

#include <llvm/Support/Timer.h>

namespace weir {

/// Runs passes, with the timing, verifying, printing and bisecting that the options ask for.
class Runner {
public:
  Runner(Program &program, const Options &options);

  /// Runs a pass on all that it applies to, callees first.
  void run(const Pass &pass);
  Progress run(Pass::OnLambda pass, Symbol &lambda);
  void run(Pass::OnGroup pass, const Group &group);
  void run(Pass::OnProgram pass);
  void lift();
  void lower();

  /// Prints the times. The error is the first that occurred.
  llvm::Error finish();

  Workspace workspace;
  Recorder recorder;

private:
  class Activity;

  llvm::Timer *timer(llvm::StringRef name);
  bool permits(const Pass &pass, const Symbol *lambda);
  void report(llvm::StringRef name, llvm::Error error);
  void review(llvm::StringRef name, const Symbol &lambda);
  void reviewAll(llvm::StringRef name);

  const Options &options;
  llvm::TimerGroup timerGroup{"weir", "Weir's passes", /*PrintOnExit=*/false};
  llvm::StringMap<llvm::Timer> timers;
  std::string fault;
};

} // namespace weir
