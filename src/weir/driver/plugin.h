// What a plugin for `weir-opt --load` includes. docs/library.md is the tutorial.
#pragma once

#include "weir/pipeline/pipeline.h"

namespace weir {

struct Plugin {
  const char *version; ///< Of the headers that it was built with. There is no stable ABI.
  ArrayRef<Pass> passes;
};

/// Registers the passes of a shared library, which stays loaded.
llvm::Error loadPlugin(llvm::StringRef path);

} // namespace weir

/// Lists a plugin's passes: `WEIR_PLUGIN({"name", "what it does", function}, ...)`.
#define WEIR_PLUGIN(...)                                                                                               \
  extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT const ::weir::Plugin *weirPlugin() {                                    \
    static const std::vector<::weir::Pass> passes{__VA_ARGS__};                                                        \
    static const ::weir::Plugin plugin{WEIR_VERSION, passes};                                                          \
    return &plugin;                                                                                                    \
  }
