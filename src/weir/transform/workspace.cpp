#include "weir/graph/effects.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/passes.h"

namespace weir {

Workspace::Workspace(Program &program, Level level, uint64_t seed)
    : program(program), level(level), seed(seed), analyses(program.context.module, level == Level::O3),
      inlining(std::make_unique<InlinePolicy>(*this)) {}

Workspace::~Workspace() = default;

bool Workspace::isChecked(const llvm::Function &function) const { return checksBounds || isSanitized(function); }

const Recursion &Workspace::recursion() { return cycles ? *cycles : cycles.emplace(program, analyses.library); }

} // namespace weir
