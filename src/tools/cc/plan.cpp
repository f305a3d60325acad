#include "tools/cc/plan.h"

#include "tools/cc/compile.h"

#include <clang/Basic/Stack.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/CompilerInvocation.h>

#include <llvm/Support/Signals.h>
#include <llvm/TargetParser/Host.h>

#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

namespace weir::cc {
namespace {

/// Null in a child, whose parent has it.
const Command *afterCrash = nullptr;

/// The system's clang meets the same fault, and has the means to report it.
[[noreturn]] void giveUp() {
  llvm::sys::RunInterruptHandlers();
  if (!afterCrash)
    _exit(EX_SOFTWARE);
  handOver(*afterCrash);
}

llvm::SmallVector<const char *, 64> wordsOf(const Command &command) {
  return llvm::SmallVector<const char *, 64>(
      llvm::map_range(command, [](const std::string &word) { return word.c_str(); }));
}

} // namespace

bool asksDriver(llvm::StringRef word) {
  if (!word.consume_front("-"))
    return false;
  word.consume_front("-");
  return word == "v" || llvm::any_of(std::array{"###", "verbose", "version", "help", "print-", "dumpmachine",
                                                "dumpversion", "autocomplete", "ccc-", "gen-reproducer",
                                                "fproc-stat-report", "no-canonical-prefixes", "fno-integrated-cc1"},
                                     [&](const char *start) { return word.starts_with(start); });
}

Plan::Plan(const Command &command)
    : options(clang::CreateAndPopulateDiagOpts(wordsOf(command))), printer(messageStream, *options),
      diagnostics(clang::DiagnosticIDs::create(), *options, &printer, /*ShouldOwnClient=*/false),
      driver(WEIR_LLVM_TOOLS "/clang", llvm::sys::getDefaultTargetTriple(), diagnostics),
      onCompile([this](auto &arguments) { return runCompile(arguments); }) {
  messageStream.enable_colors(true);
  printer.setPrefix(command[0]);
  clang::ProcessWarningOptions(diagnostics, *options, driver.getVFS(), /*ReportDiags=*/false);
  clang::driver::ParsedClangName parts = clang::driver::ToolChain::getTargetAndModeFromProgramName(command[0]);
  driver.setTargetAndMode(parts);
  driver.CC1Main = onCompile;
  llvm::SmallVector<const char *, 64> words = wordsOf(command);
  if (parts.DriverMode)
    words.insert(words.begin() + 1, parts.DriverMode);
  compilation.reset(driver.BuildCompilation(words));
}

llvm::StringRef Plan::lastProgram() const {
  return compilation->getJobs().empty() ? "" : compilation->getJobs().getJobs().back()->getExecutable();
}

bool Plan::prepare(const std::string &plugin) {
  if (compilation->containsError() || printer.getNumErrors() != 0)
    return false;
  for (clang::driver::Command &job : compilation->getJobs()) {
    llvm::ArrayRef<const char *> arguments = job.getArguments();
    job.InProcess = !arguments.empty() && llvm::StringRef(arguments[0]) == "-cc1";
    if (!job.InProcess)
      continue;
    auto [entry, isNew] = compiles.try_emplace(arguments.back(), readJob(arguments.drop_front(), plugin));
    if (!isNew || !entry->second)
      return false;
  }
  return true;
}

int Plan::runCompile(llvm::SmallVectorImpl<const char *> &arguments) {
  if (compiles.size() == 1)
    return compile(compiles.begin()->second) ? 0 : 1;
  pid_t child = fork();
  if (child == 0) {
    afterCrash = nullptr;
    std::exit(compile(compiles.lookup(arguments.back())) ? 0 : 1);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) == EX_SOFTWARE)
    giveUp();
  return WEXITSTATUS(status);
}

void Plan::printMessages() {
  llvm::errs() << messages;
  messages.clear();
}

int Plan::run(const Command &fallback) {
  afterCrash = &fallback;
  clang::noteBottomOfStack();
  llvm::sys::SetOneShotPipeSignalFunction(llvm::sys::DefaultOneShotPipeSignalHandler);
  llvm::sys::AddSignalHandler([](void * /*cookie*/) { giveUp(); }, nullptr);
  llvm::install_fatal_error_handler([](void * /*cookie*/, const char * /*reason*/, bool /*isCrash*/) { giveUp(); });

  printMessages();
  llvm::SmallVector<std::pair<int, const clang::driver::Command *>, 1> failures;
  int status = driver.ExecuteCompilation(*compilation, failures);
  printMessages();
  if (status == 0 && !failures.empty())
    status = failures[0].first;
  return status < 0 ? 1 : status;
}

} // namespace weir::cc
