// The jobs that clang's driver makes of a command. It plans as the system's clang would, with that one's headers,
// runtimes and configuration, and says nothing while it does.
#pragma once

#include "tools/cc/system_clang.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace weir::cc {

/// Whether the driver would answer a word by printing something.
bool asksDriver(llvm::StringRef word);

class Plan {
public:
  /// The command must outlive it, and have no word that asks the driver.
  explicit Plan(const Command &command);

  /// The program of the last job; empty if there is none.
  llvm::StringRef lastProgram() const;

  /// Whether the driver found no error, and this executable can do each job that is clang's.
  bool prepare(const std::string &plugin);

  /// Returns the exit status. If a compile crashes, the process becomes the `fallback`, which reports that.
  int run(const Command &fallback);

private:
  void printMessages();
  int runCompile(llvm::SmallVectorImpl<const char *> &arguments);

  /// What the driver has said, until it is certain that the system's clang will not say it again.
  std::string messages;
  llvm::raw_string_ostream messageStream{messages};
  std::unique_ptr<clang::DiagnosticOptions> options;
  clang::TextDiagnosticPrinter printer;
  clang::DiagnosticsEngine diagnostics;
  clang::driver::Driver driver;
  std::function<int(llvm::SmallVectorImpl<const char *> &)> onCompile;
  std::unique_ptr<clang::driver::Compilation> compilation;
  /// By the address of a job's last argument, which is its input.
  llvm::SmallDenseMap<const char *, std::shared_ptr<clang::CompilerInvocation>, 2> compiles;
};

} // namespace weir::cc
