// One run of clang's front end, Weir and LLVM's code generator, in this process.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <string>

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace weir::cc {

/// Reads the arguments that follow `-cc1`. Null if they ask for more than this executable has, or are faulty.
/// The `plugin` among them stands for the Weir that is linked in.
std::shared_ptr<clang::CompilerInvocation> readJob(llvm::ArrayRef<const char *> arguments, const std::string &plugin);

/// Returns whether there was no error. LLVM's options are global, so a process can do this only once.
bool compile(std::shared_ptr<clang::CompilerInvocation> job);

} // namespace weir::cc
