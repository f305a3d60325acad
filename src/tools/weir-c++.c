// weir-c++ is weir-cc under another name. A link would lose that name once a user linked to it in turn.
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  char path[PATH_MAX] = {0};
  if (argc > 0 && readlink("/proc/self/exe", path, sizeof path - sizeof "weir-cc") > 0) {
    memcpy(strrchr(path, '/') + 1, "weir-cc", sizeof "weir-cc");
    argv[0] = "weir-c++";
    execv(path, argv);
  }
  perror("weir-c++: error: cannot run the weir-cc beside it");
  return 127;
}
