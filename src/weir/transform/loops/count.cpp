// A theta that does nothing but count, and whose outputs all advance by a fixed step, is replaced by their
// last values: the first plus the step times the number of repeats.
#include "weir/transform/loops/induction.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

bool yieldsOnlyCounters(const Graph &graph, const TripCount &count) {
  return llvm::all_of(graph.outputs(graph.targetOf(count.leave)), [&](Value port) {
    Value value = graph.passed(count.leave, port);
    return isInvariant(value, count.theta) || counterOf(graph, count.theta, value);
  });
}

class Closer final : public InductionRewriter {
public:
  Closer(const Graph &source, Builder &builder, const llvm::DenseMap<Value, TripCount> &counts)
      : InductionRewriter(source, builder), counts(counts) {}

private:
  void visitLabel(Value label) override {
    auto found = counts.find(label);
    if (found == counts.end() || !builder.isReachable())
      return Rewriter::visitLabel(label);
    const TripCount &count = found->second;
    builder.location = source[count.leave].location;
    Value repeats = repeatsOf(count);
    SmallVector<Value, 4> passed;
    for (Value port : source.outputs(source.targetOf(count.leave))) {
      Value value = source.passed(count.leave, port), last = firstOf(label, value);
      if (std::optional<Counter> counter = counterOf(source, label, value)) {
        // A step that was never taken may be poison.
        Value step = builder.freeze(map(counter->step));
        last = advance(last, builder.binary(Op::Mul, builder.resize(repeats, source.typeOf(counter->step)), step));
      }
      passed.push_back(last);
    }
    builder.jump(labelOf(source.targetOf(count.leave)), passed);
  }

  const llvm::DenseMap<Value, TripCount> &counts;
};

} // namespace

Progress passes::count(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (!graph.hasLoops())
    return Progress::None;
  llvm::DenseMap<Value, TripCount> counts;
  for (Value id : graph.all())
    if (auto count = graph.is(id, Op::Theta) ? tripCountOf(graph, id, effect::Observable) : std::nullopt;
        count && yieldsOnlyCounters(graph, *count) && permit({graph, id}, "replaced {0} by its last values"))
      counts.try_emplace(id, *count);
  if (counts.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Closer(graph, builder, counts).rewrite());
  return Progress::Open;
}

} // namespace weir
