// Keeps the back end able to jump to a callee whose result a function just returns, so that mutual recursion needs no
// stack. It sees such a call only if the return follows at once, and if the call is marked as using no slot. LLVM's
// late passes find the plain ones; these are those that Weir's other passes may have hidden.
#include "weir/analysis/tail_calls.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

#include <llvm/IR/InlineAsm.h>

namespace weir {
namespace {

class Returner final : public Rewriter {
public:
  Returner(const Graph &source, Builder &builder, const llvm::DenseSet<Value> &calls)
      : Rewriter(source, builder), calls(calls) {}

private:
  void visit(Value id) override {
    if (!calls.contains(id))
      return Rewriter::visit(id);
    Node call = source[id];
    call.detail = llvm::CallInst::TCK_Tail;
    Value result = builder.add(call, mapOperands(id));
    bool hasResult = !source.function().getReturnType()->isVoidTy();
    builder.end({.op = Op::Return, .location = call.location}, hasResult ? ArrayRef(result) : ArrayRef<Value>());
  }

  const llvm::DenseSet<Value> &calls;
};

bool isHidden(Workspace &workspace, const Graph &graph, const TailCall &tail) {
  // Inlining brings slots that escape, and LLVM does not see that their lives have ended.
  if (tail.use == TailCall::Use::Returned)
    return graph[tail.call].tailKind() != llvm::CallInst::TCK_Tail &&
           llvm::any_of(graph.slots(), [&](Value slot) { return graph.analysis<PointerUses>()[slot].isCaptured(); });
  if (tail.use == TailCall::Use::Ignored)
    return workspace.analyses.results.lookup(CallView(graph, tail.call).callee()) == tail.result;
  return tail.use == TailCall::Use::Reassembled;
}

} // namespace

Progress passes::siblingCalls(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  llvm::DenseSet<Value> calls;
  TailCalls tails(graph, workspace.analyses);
  for (Value id : graph.all()) {
    if (!graph.is(id, Op::Call) || CallView(graph, id).intrinsic() ||
        graph.constant<llvm::InlineAsm>(graph.operands(id).back()))
      continue;
    std::optional<TailCall> tail = tails.trace(id);
    if (!tail || !isHidden(workspace, graph, *tail) || tails.needsSlots(id))
      continue;
    if (calls.empty() && (workspace.recursion().of(graph.function()) == Recursion::Kind::None ||
                          isSanitized(graph.function()) || !TailCalls::hasPlainFrame(graph)))
      return Progress::None;
    if (permit({graph, id}, "made {0} a tail call"))
      calls.insert(id);
  }
  if (calls.empty())
    return Progress::None;
  Builder builder(graph, workspace.analyses, Builder::Mode::Verbatim);
  lambda.setGraph(Returner(graph, builder, calls).rewrite());
  return Progress::Settled;
}

} // namespace weir
