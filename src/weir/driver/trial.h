// How weir-bisect talks to the compilers of one trial build: through a folder that the environment names.
// Each module that Weir optimizes is a unit. It reads its limit there, and leaves a report.
#pragma once

#include "weir/pipeline/pipeline.h"

namespace weir {

inline constexpr const char *trialVariable = "WEIR_BISECT";
inline constexpr uint64_t noLimit = std::numeric_limits<uint64_t>::max();

/// A name for a module that is the same in each build.
std::string unitOf(const llvm::Module &module);

struct TrialLimits {
  std::map<std::string, uint64_t> byUnit;
  uint64_t others = 0;
};

struct TrialReport {
  std::string source;
  Bisection bisection;
};

class Trial {
public:
  explicit Trial(std::string folder) : folder(std::move(folder)) {}

  /// Also forgets the reports of the last build.
  llvm::Error setLimits(const TrialLimits &limits) const;
  llvm::Expected<uint64_t> limitOf(const std::string &unit) const;
  llvm::Error report(const std::string &unit, const TrialReport &report) const;
  llvm::Expected<std::map<std::string, TrialReport>> reports() const;

private:
  std::string folder;
};

} // namespace weir
