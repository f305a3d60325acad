// A theta that has no effect, whose trip count is known, and whose outputs all have closed forms, is replaced by those.
#include "weir/transform/loops/closed_form.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using Counted = llvm::DenseMap<Value, SmallVector<ExitTest, 1>>;

bool yieldsClosedForms(const Graph &graph, const Loop &loop) {
  return llvm::all_of(loop.exits, [&](Value exit) {
    return llvm::all_of(graph.outputs(graph.targetOf(exit)), [&](Value port) {
      return graph.analysis<Loops>().hasClosedForm(graph.passed(exit, port), loop.theta);
    });
  });
}

class LoopCloser final : public ClosedFormRewriter {
public:
  LoopCloser(const Graph &source, Builder &builder, const Counted &counted)
      : ClosedFormRewriter(source, builder), counted(counted) {}

private:
  void visitLabel(Value label) override {
    auto found = counted.find(label);
    if (found == counted.end() || !builder.isReachable())
      return Rewriter::visitLabel(label);
    ArrayRef<ExitTest> tests = found->second;
    builder.location = source[tests[0].exit].location;
    SmallVector<Value, 1> counts = countPasses(label, tests);
    Value last;
    for (Value count : counts)
      last = lesserOf(last, count);
    // Of the tests that fail in the last iteration, the first is the way out.
    SmallVector<Value, 0> none;
    for (auto [test, count] : llvm::zip(tests.drop_back(), counts)) {
      Label fails = builder.addLabel(), passes = builder.addLabel();
      builder.branch({.op = Op::If, .location = builder.location}, builder.compare(llvm::CmpInst::ICMP_EQ, count, last),
                     {fails, passes});
      if (builder.enter(fails, none))
        leave(label, test.exit, last);
      if (!builder.enter(passes, none))
        return;
    }
    leave(label, tests.back().exit, last);
  }

  void leave(Value theta, Value exit, Value iteration) {
    SmallVector<Value, 4> passed;
    for (Value port : source.outputs(source.targetOf(exit)))
      passed.push_back(valueIn(theta, source.passed(exit, port), iteration));
    builder.jump(labelOf(source.targetOf(exit)), passed);
  }

  const Counted &counted;
};

} // namespace

Progress passes::count(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  const auto &loops = graph.analysis<Loops>();
  Counted counted;
  for (const Loop &loop : loops.all()) {
    if (loop.effects & effect::Observable)
      continue;
    SmallVector<ExitTest, 1> tests = loops.testsOf(loop.theta);
    if (!tests.empty() && yieldsClosedForms(graph, loop) &&
        permit({graph, loop.theta}, "replaced {0} by its last values"))
      counted.try_emplace(loop.theta, std::move(tests));
  }
  if (counted.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(LoopCloser(graph, builder, counted).rewrite());
  return Progress::Open;
}

} // namespace weir
