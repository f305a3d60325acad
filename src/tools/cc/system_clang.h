// The system's clang, to which weir-cc hands over whatever it does not do itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weir::cc {

using Command = std::vector<std::string>;

[[noreturn]] void fail(const std::string &message, int status);

/// `weir-cc` or `weir-c++`.
extern const char *ownName;

/// Whether a path leads to this program of the LLVM that Weir was built with.
bool isOwnTool(const std::filesystem::path &path, const char *name);

/// Whether the program of this name in `PATH` is that LLVM's clang, and not a wrapper or a cache in its place.
bool findsOwnClang(const std::string &name);

/// The same command with its arguments in a response file, since they may be too many for the system.
Command throughResponseFile(const Command &command);

/// The process becomes clang, so standard streams, signals and the exit status are all clang's own.
[[noreturn]] void handOver(Command command);

} // namespace weir::cc
