#include "tools/cc/system_clang.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace weir::cc {

namespace fs = std::filesystem;

const char *ownName = "weir-cc";

void fail(const std::string &message, int status) {
  std::fprintf(stderr, "%s: error: %s\n", ownName, message.c_str());
  std::exit(status);
}

[[noreturn]] static void failToRun(const std::string &clang, int code) {
  fail("cannot run " + clang + ": " + std::strerror(code) + "; install the package clang-" WEIR_LLVM, 127);
}

static std::vector<char *> pointersTo(Command &command) {
  std::vector<char *> pointers;
  for (std::string &word : command)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// What clang prints to its standard output. The other two streams lead nowhere.
static std::string askClang(Command command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    fail(std::string("cannot make a pipe: ") + std::strerror(errno), 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  for (int other : {STDIN_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  if (int code = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointersTo(command).data(), environ))
    failToRun(command[0], code);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return text;
}

bool isOwnTool(const fs::path &path, const char *name) {
  std::error_code ignored;
  return fs::equivalent(path, fs::path(WEIR_LLVM_TOOLS) / name, ignored);
}

bool findsOwnClang(const std::string &name) {
  const char *path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (fs::path clang = fs::path(folder) / name; access(clang.c_str(), X_OK) == 0)
      return isOwnTool(clang, "clang");
  return false;
}

/// Starting clang takes as long as compiling a small file, so only an unknown one is asked.
static void checkClang(const std::string &name) {
  if (findsOwnClang(name))
    return;
  std::string version;
  std::istringstream(askClang({name, "-dumpversion"})) >> version;
  if (!version.starts_with(WEIR_LLVM "."))
    fail("the " + name + " in PATH " + (version.empty() ? "tells no version" : "is version " + version) +
             ", but Weir needs clang " WEIR_LLVM "; install the package clang-" WEIR_LLVM,
         1);
}

Command throughResponseFile(const Command &command) {
  int descriptor = memfd_create("arguments", 0);
  if (descriptor < 0)
    fail(std::string("cannot make a response file: ") + std::strerror(errno), 1);
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/false);
  for (const std::string &word : llvm::drop_begin(command)) {
    llvm::sys::printArg(file, word, /*Quote=*/true);
    file << '\n';
  }
  return {command[0], "@/proc/self/fd/" + std::to_string(descriptor)};
}

void handOver(Command command) {
  checkClang(command[0]);
  execvp(command[0].c_str(), pointersTo(command).data());
  failToRun(command[0], errno);
}

} // namespace weir::cc
