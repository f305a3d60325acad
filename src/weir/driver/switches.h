// The options that weir-opt and the plugin share, and what they do around `optimize`.
#pragma once

#include "weir/pipeline/pipeline.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace weir {

class Switches {
  // First, since the options keep pointers to their names.
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver names{arena};

public:
  /// Registers them with LLVM's command line: `--html` in weir-opt is `-weir-html` in the plugin.
  explicit Switches(llvm::StringRef prefix);

  /// Must come once, before any pass is looked up.
  llvm::Error loadPlugins() const;
  llvm::Error addTo(Options &options) const;
  /// Optimizes, and writes the files that were asked for.
  llvm::Expected<Statistics> optimize(llvm::Module &module, Options options) const;

  llvm::cl::opt<std::string> html, savedInput;
  llvm::cl::list<std::string> functions, without, skip, plugins;
  llvm::cl::opt<uint64_t> bisectLimit;
  llvm::cl::opt<bool> verifiesEach;
};

} // namespace weir
