// Propagates what all calls of a function agree on: constant or equal arguments. For functions that call each other
// that is assumed first, and withdrawn if their own calls do not keep it.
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

  /// Whether it says nothing of any parameter that is used.
  bool isTrivial(const Graph &graph) const {
    return llvm::all_of(llvm::zip(graph.outputs(Graph::entry), stands), [&](auto entry) {
      auto [parameter, value] = entry;
      return graph[parameter].uses == 0 || value == Draft::parameter(graph[parameter].detail);
    });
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

using Agreed = llvm::DenseMap<const Symbol *, SmallVector<Value, 8>>;

/// What a function's callers pass, given what they were passed. The `ignored` ones are taken to agree.
Agreement agreementOn(const Symbol &lambda, const KnownCalls &calls, const Agreed &agreed,
                      llvm::function_ref<bool(const Symbol *)> isIgnored) {
  Agreement agreement(*lambda.function());
  for (auto [caller, node] : calls.of(lambda)) {
    if (isIgnored(caller))
      continue;
    SmallVector<Value, 8> arguments(caller->graph->operands(node));
    if (auto given = agreed.find(caller); given != agreed.end())
      for (Value &argument : arguments)
        if (caller->graph->is(argument, Op::Parameter) && given->second[(*caller->graph)[argument].detail].isConstant())
          argument = given->second[(*caller->graph)[argument].detail];
    agreement.meet(*caller->graph, arguments);
  }
  return agreement;
}

/// Finds the constants that the functions of a cycle only hand on to each other.
void agreeInCycle(const Group &group, const KnownCalls &calls, Agreed &agreed) {
  constexpr unsigned maxRounds = 8;
  llvm::SmallDenseSet<const Symbol *, 8> unreached;
  for (const Symbol *lambda : group.members)
    if (!calls.of(*lambda).empty())
      unreached.insert(lambda);
  for (unsigned round = 0; round < maxRounds; ++round) {
    bool hasChanged = false;
    for (const Symbol *lambda : llvm::reverse(group.members)) {
      Agreement agreement =
          agreementOn(*lambda, calls, agreed, [&](const Symbol *each) { return unreached.contains(each); });
      if (agreement.stands.empty() && !(lambda->function()->arg_empty() && unreached.contains(lambda)))
        continue;
      hasChanged |= unreached.erase(lambda) || agreed[lambda] != agreement.stands;
      agreed[lambda] = agreement.stands;
    }
    if (!hasChanged)
      return;
  }
  for (const Symbol *lambda : group.members)
    agreed.erase(lambda);
}

} // namespace

void passes::arguments(Workspace &workspace) {
  Program &program = workspace.program;
  KnownCalls calls(program);
  Agreed agreed;
  // Callers first, so that what they were given is passed on. No graph changes until all have been read.
  SmallVector<std::pair<Symbol *, Graph>, 0> rewritten;
  std::vector<Group> order = program.callOrder();
  for (const Group &group : llvm::reverse(order)) {
    if (group.members.size() > 1)
      agreeInCycle(group, calls, agreed);
    for (Symbol *lambda : llvm::reverse(group.members)) {
      Agreement agreement = agreementOn(*lambda, calls, agreed, [&](const Symbol *each) { return each == lambda; });
      if (agreement.isTrivial(*lambda->graph) ||
          !permit(*lambda->graph, "gave {0} the arguments on which its callers agree"))
        continue;
      while (!agreement.isTrivial(*lambda->graph)) {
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
  }
  for (auto &[lambda, graph] : rewritten) {
    forgetWhichMemory(*lambda->function());
    lambda->setGraph(std::move(graph));
    program.updateReferences(*lambda);
  }
}

} // namespace weir
