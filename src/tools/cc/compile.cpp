#include "tools/cc/compile.h"

#include "tools/plugin.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ObjectFilePCHContainerWriter.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Serialization/ObjectFilePCHContainerReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

/// Debian's clang asks for Polly. It does nothing without options of its own, and those lead to the system's clang.
llvm::PassPluginLibraryInfo getPollyPluginInfo() { // NOLINT(misc-use-internal-linkage)
  return {LLVM_PLUGIN_API_VERSION, "Polly", LLVM_VERSION_STRING, [](llvm::PassBuilder & /*builder*/) {}};
}

namespace weir::cc {

static std::unique_ptr<clang::FrontendAction> actionFor(clang::frontend::ActionKind kind) {
  switch (kind) {
  case clang::frontend::EmitObj:
    return std::make_unique<clang::EmitObjAction>();
  case clang::frontend::EmitAssembly:
    return std::make_unique<clang::EmitAssemblyAction>();
  case clang::frontend::EmitBC:
    return std::make_unique<clang::EmitBCAction>();
  case clang::frontend::EmitLLVM:
    return std::make_unique<clang::EmitLLVMAction>();
  case clang::frontend::ParseSyntaxOnly:
    return std::make_unique<clang::SyntaxOnlyAction>();
  case clang::frontend::GeneratePCH:
    return std::make_unique<clang::GeneratePCHAction>();
  case clang::frontend::PrintPreprocessedInput:
    return std::make_unique<clang::PrintPreprocessedAction>();
  case clang::frontend::RunPreprocessorOnly:
    return std::make_unique<clang::PreprocessOnlyAction>();
  default:
    return nullptr;
  }
}

/// Weir's plugins and its viewer need libweir.so.
static bool hasOption(llvm::StringRef word) {
  llvm::StringRef name = word.ltrim('-').split('=').first;
  return llvm::cl::getRegisteredOptions().contains(name) && name != "weir-load" && name != "weir-html";
}

static bool hasTarget(const std::string &triple) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  std::string error;
  return llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), error) != nullptr;
}

static bool isPlain(const clang::FrontendOptions &options) {
  // After a crash the system's clang must be able to read the input again.
  bool readsFiles = llvm::none_of(options.Inputs, [](const auto &input) { return input.getFile() == "-"; });
  return readsFiles && actionFor(options.ProgramAction) && options.Plugins.empty() &&
         options.AddPluginActions.empty() && options.TimeTracePath.empty() && options.ASTMergeFiles.empty() &&
         !options.FixAndRecompile && !options.EmitSymbolGraph && !options.GenReducedBMI &&
         !options.UseClangIRPipeline && !options.ShowHelp && !options.ShowVersion && !options.PrintSupportedCPUs &&
         !options.PrintSupportedExtensions && !options.PrintEnabledExtensions &&
         llvm::all_of(options.LLVMArgs, hasOption);
}

std::shared_ptr<clang::CompilerInvocation> readJob(llvm::ArrayRef<const char *> arguments, const std::string &plugin) {
  auto job = std::make_shared<clang::CompilerInvocation>();
  clang::DiagnosticOptions options;
  clang::DiagnosticConsumer counter;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &counter, /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(*job, arguments, diagnostics) || counter.getNumWarnings() != 0)
    return nullptr;
  clang::CodeGenOptions &codeGen = job->getCodeGenOpts();
  if (std::erase(codeGen.PassPlugins, plugin) != 0)
    codeGen.PassBuilderCallbacks.emplace_back(installWeir);
  bool isOwn = hasTarget(job->getTargetOpts().Triple) && codeGen.PassPlugins.empty() && !codeGen.TimePasses &&
               isPlain(job->getFrontendOpts());
  return isOwn ? job : nullptr;
}

bool compile(std::shared_ptr<clang::CompilerInvocation> job) {
  llvm::SmallVector<const char *, 8> llvmArguments{"clang (LLVM option parsing)"};
  for (const std::string &word : job->getFrontendOpts().LLVMArgs)
    llvmArguments.push_back(word.c_str());
  if (llvmArguments.size() > 1)
    llvm::cl::ParseCommandLineOptions(int(llvmArguments.size()), llvmArguments.data());

  std::unique_ptr<clang::FrontendAction> action = actionFor(job->getFrontendOpts().ProgramAction);
  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(job));
  compiler->getPCHContainerOperations()->registerWriter(std::make_unique<clang::ObjectFilePCHContainerWriter>());
  compiler->getPCHContainerOperations()->registerReader(std::make_unique<clang::ObjectFilePCHContainerReader>());
  compiler->createVirtualFileSystem();
  compiler->createDiagnostics();
  bool hasSucceeded = !compiler->getDiagnostics().hasErrorOccurred() && compiler->ExecuteAction(*action);
  // The process is about to end.
  llvm::BuryPointer(std::move(action));
  llvm::BuryPointer(std::move(compiler));
  return hasSucceeded;
}

} // namespace weir::cc
