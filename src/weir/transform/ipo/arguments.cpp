// Propagates what all calls of a function agree on: constant or equal arguments. For a function that calls itself that
// is assumed first, and withdrawn if its own calls do not keep it.
#include "weir/analysis/known_calls.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/transform/ipo/new_function.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

constexpr size_t maxParametersCompared = 16;

/// For each parameter, what stands for it: a constant, an earlier parameter, or itself.
class Agreement {
public:
  explicit Agreement(const llvm::Function &function) : function(function) {}

  /// Keeps what these arguments also satisfy. Returns whether anything was lost.
  bool meet(const NodeTable &table, ArrayRef<Value> arguments) {
    SmallVector<Value, 8> before = stands;
    stands.clear();
    for (const llvm::Argument &parameter : function.args()) {
      unsigned i = parameter.getArgNo();
      auto agreedBefore = [&](unsigned j) { return before.empty() || before[j] == before[i]; };
      auto isCopy = [&](unsigned j) { return function.getArg(j)->hasPassPointeeByValueCopyAttr(); };
      auto mayTurnPoison = [&](unsigned j) {
        return function.hasParamAttribute(j, llvm::Attribute::Range) ||
               function.hasParamAttribute(j, llvm::Attribute::NoFPClass);
      };
      llvm::Constant *constant = table.constant(arguments[i]);
      Value value = Draft::parameter(i);
      if (constant && !constant->isThreadDependent() && !isa<llvm::UndefValue>(constant) &&
          (before.empty() || before[i] == arguments[i]))
        value = arguments[i];
      // A `noalias` parameter must not stand for another.
      for (unsigned j = 0; j < std::min<size_t>(i, maxParametersCompared) && value == Draft::parameter(i); ++j)
        if (arguments[j] == arguments[i] && agreedBefore(j) && !isCopy(j) && !mayTurnPoison(j) &&
            !parameter.getType()->isPointerTy())
          value = stands[j];
      stands.push_back(isCopy(i) || parameter.hasNoAliasAttr() ? Draft::parameter(i) : value);
    }
    return stands != before;
  }

  bool isTrivial() const {
    return llvm::all_of(llvm::enumerate(stands),
                        [](auto entry) { return entry.value() == Draft::parameter(entry.index()); });
  }

  SmallVector<Value, 8> stands;

private:
  const llvm::Function &function;
};

/// Copies a function with its parameters replaced, and holds its calls of itself against the agreement.
class Substituter final : public Rewriter {
public:
  Substituter(const Graph &source, Builder &builder, Agreement &agreement)
      : Rewriter(source, builder), agreement(agreement) {}
  bool hasFailed = false;

private:
  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override {
    if (CallView(source, site).callee() == &source.function())
      hasFailed |= agreement.meet(builder.draft, operands);
    return builder.call(call, operands, unwind);
  }

  Agreement &agreement;
};

} // namespace

void passes::arguments(Workspace &workspace) {
  Program &program = workspace.program;
  KnownCalls calls(program);
  llvm::DenseMap<const Symbol *, SmallVector<Value, 8>> agreed;
  // Callers first, so that what they were given is passed on. No graph changes until all have been read.
  SmallVector<std::pair<Symbol *, Graph>, 0> rewritten;
  std::vector<Group> order = program.callOrder();
  for (const Group &group : llvm::reverse(order))
    for (Symbol *lambda : llvm::reverse(group.members)) {
      Agreement agreement(*lambda->function());
      for (auto [caller, node] : calls.of(*lambda)) {
        if (caller == lambda)
          continue;
        SmallVector<Value, 8> arguments(caller->graph->operands(node));
        if (auto given = agreed.find(caller); given != agreed.end())
          for (Value &argument : arguments)
            if (caller->graph->is(argument, Op::Parameter) &&
                given->second[(*caller->graph)[argument].detail].isConstant())
              argument = given->second[(*caller->graph)[argument].detail];
        agreement.meet(*caller->graph, arguments);
      }
      if (agreement.isTrivial() || !permit(*lambda->graph, "gave {0} the arguments on which its callers agree"))
        continue;
      while (!agreement.isTrivial()) {
        Builder builder(*lambda->graph, workspace.analyses);
        Substituter substituter(*lambda->graph, builder, agreement);
        substituter.copy(SmallVector<Value, 8>(agreement.stands));
        if (substituter.hasFailed)
          continue;
        rewritten.emplace_back(lambda, builder.finish());
        agreed[lambda] = agreement.stands;
        break;
      }
    }
  for (auto &[lambda, graph] : rewritten) {
    forgetWhichMemory(*lambda->function());
    lambda->setGraph(std::move(graph));
    program.updateReferences(*lambda);
  }
}

} // namespace weir
