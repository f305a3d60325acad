// LLVM's late passes unroll or interleave every small loop of unknown length, however seldom it is reached, and that is
// a good part of a program's size. This tells them to leave alone the loops that are guessed, or measured, to be cold.
#include "weir/analysis/frequency.h"
#include "weir/analysis/hints.h"
#include "weir/transform/inline/policy.h"

#include <llvm/Analysis/LoopInfo.h>

namespace weir {
namespace {

/// How often a loop must be entered, in a function of ordinary heat, to be left to LLVM.
constexpr float minEntries = 0.4F;

} // namespace

Progress passes::temper(Workspace &workspace, Symbol &lambda) {
  Graph &graph = *lambda.graph;
  if (!graph.hasLoops() || workspace.favoursSize(graph.function()))
    return Progress::None;
  llvm::LLVMContext &context = graph.context().llvm();
  Frequencies frequencies(graph);
  float heat = workspace.inlining->heat.of(graph.function());
  Progress progress = Progress::None;
  for (Value id : graph.all()) {
    if (!graph.is(id, Op::Theta) || hasHint(graph[id].loop()) || frequencies.ofEntering(id) * heat >= minEntries ||
        !permitQuietly({graph, id}, "kept LLVM from unrolling {0}, which is cold"))
      continue;
    graph.setLoopId(id, llvm::makePostTransformationMetadata(context, graph[id].loop().id, {}, coldLoopHints(context)));
    progress = Progress::Settled;
  }
  return progress;
}

} // namespace weir
