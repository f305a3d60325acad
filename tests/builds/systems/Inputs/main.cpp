#include "area.h"

#include <cstdio>
#include <stdexcept>
#include <string>

int main() {
  try {
    throw std::runtime_error("area " + std::to_string(area(6, 7)));
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
}
