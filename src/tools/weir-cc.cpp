// weir-cc and weir-c++: clang with Weir's plugin. The process becomes clang, so arguments, standard
// streams, signals and the exit status are all clang's own. It links no LLVM library, to start at once.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include <unistd.h>

int main(int argc, char **argv) {
  std::error_code error;
  std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    std::fprintf(stderr, WEIR_DRIVER ": error: cannot find its own location: %s\n", error.message().c_str());
    return 1;
  }
  std::string plugin = "-fpass-plugin=" + (self.parent_path().parent_path() / "lib" / "libweir.so").string();

  std::vector<const char *> arguments{WEIR_CLANG};
  // `-cc1` and its kin must come first, and are not the driver. The brackets keep a mere link from warning.
  if (argc < 2 || !std::string_view(argv[1]).starts_with("-cc1"))
    arguments.insert(arguments.end(), {"--start-no-unused-arguments", plugin.c_str(), "--end-no-unused-arguments"});
  arguments.insert(arguments.end(), argv + 1, argv + argc + 1);
  execvp(WEIR_CLANG, const_cast<char **>(arguments.data()));
  std::fprintf(stderr, WEIR_DRIVER ": error: cannot run " WEIR_CLANG ": %s; install the package clang-22\n",
               std::strerror(errno));
  return 127;
}
