// weir-cc: clang's front end, Weir and LLVM's code generator for this machine, in one executable. Each command means
// what it means to the system's clang with Weir's plugin, and that is what runs whenever a command needs more.
#include "tools/cc/plan.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/// Sixteen hexadecimal digits that change whenever the plugin does. The build generates them.
extern "C" const char weirPluginDigest[]; // NOLINT(modernize-avoid-c-arrays)

namespace weir::cc {
namespace {

namespace fs = std::filesystem;

/// A compile frees little and touches much. Huge pages save most of its page faults.
void reserveHeap() {
  constexpr int growth = 512 << 20, maxFromHeap = 32 << 20;
  mallopt(M_TOP_PAD, growth);
  mallopt(M_MMAP_THRESHOLD, maxFromHeap);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  char *start = static_cast<char *>(sbrk(0));
  void *volatile block = std::malloc(maxFromHeap / 2);
  madvise(start, static_cast<char *>(sbrk(0)) - start, MADV_HUGEPAGE);
  std::free(block);
}

/// No other linker can load the plugin.
bool linksWithOwnLld(Command words) {
  bool mayChooseLld = false;
  for (std::string_view word : words) {
    if (word == "-c" || word == "-S" || word == "-E")
      return false;
    for (const char *start : {"-fuse-ld=", "--ld-path=", "--config"})
      mayChooseLld |= word.starts_with(start);
  }
  std::erase_if(words, asksDriver);
  return mayChooseLld && isOwnTool(Plan(words).lastProgram().str(), "ld.lld");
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

/// The seeds change no output. They carry the plugin's digest into the keys of caches that see only
/// a command line: a ccache that stands in for clang, and lld's ThinLTO cache.
Command argumentsForPlugin(const std::string &plugin, const Command &switches, const Command &words) {
  std::string seed = std::string("0x") + weirPluginDigest;
  // The brackets keep a step that has no use for these from warning.
  Command added{"--start-no-unused-arguments", "-fpass-plugin=" + plugin, "-frandom-seed=" + seed};
  llvm::append_range(added, switches);
  if (linksWithOwnLld(words))
    added.insert(added.end(), {"-Xlinker", "--load-pass-plugin=" + plugin, "-Wl,-mllvm,-rng-seed=" + seed});
  added.emplace_back("--end-no-unused-arguments");
  return added;
}

/// Only the program clang reads these variables; its libraries do not.
bool environmentAsksClang() {
  for (char **entry = environ; *entry; ++entry)
    for (const char *start : {"CC_PRINT_", "CC_LOG_", "CCC_", "FORCE_CLANG_"})
      if (llvm::StringRef(*entry).starts_with(start))
        return true;
  return false;
}

int run(Command command) {
  // `-cc1` and its kin must come first, and are not the driver.
  if (command.size() > 1 && command[1].starts_with("-cc1"))
    handOver(command);
  Command words = expandResponseFiles(command);
  bool hasResponseFile = words != command;
  bool usesWeir = std::erase(words, "-fno-weir") == 0;
  Command switches = takeSwitches(words);
  if (!usesWeir || !switches.empty() || std::ranges::any_of(command, namesPipe))
    command = hasResponseFile ? throughResponseFile(words) : words;
  std::string plugin = findPlugin();
  Command added = usesWeir ? argumentsForPlugin(plugin, switches, words) : Command();
  for (Command *each : {&command, &words})
    each->insert(each->begin() + 1, added.begin(), added.end());

  if (findsOwnClang(command[0]) && !environmentAsksClang() && llvm::none_of(words, asksDriver))
    if (Plan plan(words); plan.prepare(plugin))
      return plan.run(command);
  handOver(command);
}

} // namespace
} // namespace weir::cc

int main(int argc, char **argv) {
  using namespace weir::cc;
  reserveHeap();
  bool isCxx = llvm::sys::path::filename(argv[0]) == "weir-c++";
  ownName = isCxx ? "weir-c++" : "weir-cc";
  Command command(argv, argv + argc);
  command[0] = isCxx ? "clang++-" WEIR_LLVM : "clang-" WEIR_LLVM;
  return run(std::move(command));
}
