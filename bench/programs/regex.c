// Searches C source text with libiberty's backtracking matcher for POSIX regular expressions.
// SOURCES: {gcc}/libiberty/regex.c
// FLAGS: -std=gnu11 -I{gcc}/include -DSTDC_HEADERS -DHAVE_STRING_H -DHAVE_LIMITS_H
#include <stdio.h>
#include <xregex.h>

int main(void) {
  const char *patterns[] = {"(duk|DUK)_+([a-z]+_){2,}[a-z0-9]*", "^[[:space:]]*(if|for|while) \\(.*\\) \\{$",
                            "([a-z_]+)->[a-z]+ = \\1", "0x[0-9a-fA-F]+U?L*,"};
  for (int i = 0; i < 4; i++) {
    FILE *file = fopen("/usr/share/duktape/duktape.c", "r");
    regex_t pattern;
    if (!file || regcomp(&pattern, patterns[i], REG_EXTENDED | REG_NEWLINE)) return 1;
    char line[1024];
    regmatch_t groups[3];
    long found = 0;
    for (int number = 0; number < 20000 && fgets(line, sizeof line, file); number++)
      if (regexec(&pattern, line, 3, groups, 0) == 0) found += groups[0].rm_eo - groups[0].rm_so;
    printf("%ld\n", found);
    regfree(&pattern);
    fclose(file);
  }
  return 0;
}
