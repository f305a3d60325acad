// weir-cc and weir-c++: clang with Weir's plugin. The process becomes clang, so arguments, standard
// streams, signals and the exit status are all clang's own. It links only LLVM's support library, to start at once.
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

/// Sixteen hexadecimal digits that change whenever the plugin does. The build generates them.
extern "C" const char weirPluginDigest[]; // NOLINT(modernize-avoid-c-arrays)

namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

[[noreturn]] void fail(const std::string &message, int status) {
  std::fprintf(stderr, WEIR_DRIVER ": error: %s\n", message.c_str());
  std::exit(status);
}

[[noreturn]] void failToRunClang(int code) {
  fail(std::string("cannot run " WEIR_CLANG ": ") + std::strerror(code) + "; install the package clang-" WEIR_LLVM,
       127);
}

std::vector<char *> pointersTo(Command &command) {
  std::vector<char *> pointers;
  for (std::string &word : command)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// What clang prints to one of its streams. The other two lead nowhere.
std::string askClang(Command command, int stream) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    fail(std::string("cannot make a pipe: ") + std::strerror(errno), 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  for (int other : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (other != stream)
      posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  if (int code = posix_spawnp(&child, WEIR_CLANG, &actions, nullptr, pointersTo(command).data(), environ))
    failToRunClang(code);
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

/// Whether a path leads to this program of the LLVM that Weir was built with.
bool isOwnTool(const fs::path &path, const char *name) {
  std::error_code ignored;
  return fs::equivalent(path, fs::path(WEIR_LLVM_TOOLS) / name, ignored);
}

bool findsOwnClang() {
  const char *path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (fs::path clang = fs::path(folder) / WEIR_CLANG; access(clang.c_str(), X_OK) == 0)
      return isOwnTool(clang, "clang");
  return false;
}

/// Starting clang takes as long as compiling a small file, so only an unknown one is asked.
void checkClang() {
  if (findsOwnClang())
    return;
  std::string version;
  std::istringstream(askClang({WEIR_CLANG, "-dumpversion"}, STDOUT_FILENO)) >> version;
  if (!version.starts_with(WEIR_LLVM "."))
    fail("the " WEIR_CLANG " in PATH " + (version.empty() ? "tells no version" : "is version " + version) +
             ", but Weir needs clang " WEIR_LLVM "; install the package clang-" WEIR_LLVM,
         1);
}

/// No other linker can load the plugin. Clang is asked which it would run, unless the arguments rule lld out.
bool linksWithOwnLld(Command command, const Command &words) {
  bool mayChooseLld = false;
  for (std::string_view word : words) {
    if (word == "-c" || word == "-S" || word == "-E")
      return false;
    for (const char *start : {"-fuse-ld=", "--ld-path=", "--config"})
      mayChooseLld |= word.starts_with(start);
  }
  if (!mayChooseLld)
    return false;
  command.insert(command.begin() + 1, "-###");
  std::string jobs = askClang(std::move(command), STDERR_FILENO), program;
  if (size_t last = jobs.rfind("\n \""); last != std::string::npos)
    std::istringstream(jobs.substr(last)) >> std::quoted(program);
  return isOwnTool(program, "ld.lld");
}

fs::path findPlugin() {
  std::error_code error;
  fs::path self = fs::read_symlink("/proc/self/exe", error);
  if (error)
    fail("cannot find its own location: " + error.message(), 1);
  return self.parent_path().parent_path() / "lib" / "libweir.so";
}

/// Takes each `-fweir-NAME` out of the command, and returns what gives the plugin its option `-weir-NAME`.
Command takeSwitches(Command &command) {
  Command passed;
  std::erase_if(command, [&](const std::string &word) {
    if (!word.starts_with("-fweir-"))
      return false;
    passed.insert(passed.end(), {"-Xclang", "-mllvm", "-Xclang", "-" + word.substr(2)});
    // Asking for remarks, even for none, makes clang track source lines without emitting debug information.
    if (word.starts_with("-fweir-html") || word.starts_with("-fweir-bisect-limit"))
      passed.emplace_back("-Rpass-analysis=^$");
    return true;
  });
  return passed;
}

/// The arguments, with the contents of response files in place of their names.
Command expandResponseFiles(const Command &command) {
  llvm::SmallVector<const char *, 64> words;
  for (const std::string &word : command)
    words.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  if (llvm::Error error =
          llvm::cl::ExpansionContext(storage, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    fail(llvm::toString(std::move(error)), 1);
  return {words.begin(), words.end()};
}

/// A response file that is a pipe can be read only once.
bool namesPipe(const std::string &word) {
  std::error_code ignored;
  return word.starts_with('@') && !fs::is_regular_file(word.substr(1), ignored);
}

/// The same command with its arguments in a response file, since they may be too many for the system.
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

/// The seeds change no output. They carry the plugin's digest into the keys of caches that see only
/// a command line: a ccache that stands in for clang, and lld's ThinLTO cache.
void addPlugin(Command &command) {
  std::string plugin = findPlugin(), seed = std::string("0x") + weirPluginDigest;
  // The brackets keep a step that has no use for these from warning.
  Command added{"--start-no-unused-arguments", "-fpass-plugin=" + plugin, "-frandom-seed=" + seed};
  Command words = expandResponseFiles(command);
  bool hasResponseFile = words != command;
  Command switches = takeSwitches(words);
  if (!switches.empty() || std::ranges::any_of(command, namesPipe))
    command = hasResponseFile ? throughResponseFile(words) : words;
  added.insert(added.end(), switches.begin(), switches.end());
  if (linksWithOwnLld(command, words))
    added.insert(added.end(), {"-Xlinker", "--load-pass-plugin=" + plugin, "-Wl,-mllvm,-rng-seed=" + seed});
  added.emplace_back("--end-no-unused-arguments");
  command.insert(command.begin() + 1, added.begin(), added.end());
}

} // namespace

int main(int argc, char **argv) {
  Command command(argv, argv + argc);
  command[0] = WEIR_CLANG;
  checkClang();
  // `-cc1` and its kin must come first, and are not the driver.
  if (argc < 2 || !command[1].starts_with("-cc1"))
    addPlugin(command);
  execvp(WEIR_CLANG, pointersTo(command).data());
  failToRunClang(errno);
}
