// A function that was too large to inline gets a copy for the constants that its hot calls pass: for a function that
// it calls, and at -O3 for numbers that decide much of it. Calls with the same constants, its own included, share one.
#include "weir/analysis/conventions.h"
#include "weir/analysis/dry_run.h"
#include "weir/analysis/frequency.h"
#include "weir/graph/effects.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/ipo/new_function.h"

#include <map>

namespace weir {
namespace {

using llvm::Attribute;

constexpr int maxCopySize = 400;
constexpr unsigned maxCopies = 3;
/// How hot a call must be to have its function argument, or its numbers, built in; and the share that these must fold.
constexpr float minHeatForFunction = 0.25F, minHeatForNumbers = 8, minFoldedShare = 0.3F;

/// For each parameter, its constant or nothing.
using Constants = SmallVector<Value, 8>;

class Specializer {
public:
  explicit Specializer(Workspace &workspace) : workspace(workspace), program(workspace.program) {}

  void run(Symbol &caller) {
    const Graph &graph = *caller.graph;
    Edit edit(graph);

    for (Value site : graph.all()) {
      if (!graph.is(site, Op::Call) && !graph.is(site, Op::Invoke))
        continue;
      CallView call(graph, site);
      Symbol *callee = llvm::any_of(call.arguments(), [&](Value each) { return isOfInterest(graph, each); })
                           ? program.symbolOf(call.callee())
                           : nullptr;
      if (!callee || call.hasBundles() || call.has(Attribute::NoInline) || call.siteHas(Attribute::Memory))
        continue;
      Constants constants = decisiveArguments(*callee, graph, call.arguments());
      if (constants.empty())
        continue;

      if (Symbol *copy =
              copyFor(*callee, constants, frequencyOf(graph, site) * workspace.inlining->heat.of(graph.function())))
        edit.setOperand(site, graph[site].operandCount - 1, program.context.constant(copy->global));
    }
    if (apply(edit, caller) != Progress::None)
      program.updateReferences(caller);
  }

private:
  struct Callee {
    SmallVector<bool, 8> isDecisive; ///< By parameter. Empty if it cannot be copied.
    std::map<Constants, Symbol *> copies;
    unsigned count = 0;
  };

  bool isOfInterest(const Graph &graph, Value argument) const {
    const auto *function = graph.constant<llvm::Function>(argument);
    return function ? !function->isDeclaration() : workspace.level == Level::O3 && graph.integer(argument);
  }

  /// The parameters that are called, chosen by or divided by.
  static SmallVector<bool, 8> findDecisive(const Symbol &lambda) {
    if (!lambda.isOptimizable() || lambda.global->isInterposable() || lambda.global->hasSection() ||
        lambda.function()->size() > 1 || lambda.function()->isVarArg() || lambda.function()->hasGC() ||
        !hasOnlyKnownAttributes(lambda.function()->getAttributes()))
      return {};
    const Graph &graph = *lambda.graph;
    SmallVector<bool, 8> isDecisive(graph.function().arg_size(), false);
    for (Value id : graph.all()) {
      Op op = graph[id].op;
      if (!allows(graph, id, has(op, trait::Calls) ? may::Copy | may::Inline : may::Inline))
        return {};
      for (auto [position, operand] : llvm::enumerate(graph.operands(id)))
        if (graph.is(operand, Op::Parameter) &&
            (has(op, trait::Calls)
                 ? position + 1 == graph[id].operandCount
                 : graph[operand].type->isIntegerTy() && (op == Op::ICmp || has(op, trait::Gamma | trait::Traps))))
          isDecisive[graph[operand].detail] = true;
    }
    return isDecisive;
  }

  Constants decisiveArguments(const Symbol &callee, const Graph &caller, ArrayRef<Value> arguments) {
    auto [entry, isNew] = known.try_emplace(&callee);
    if (isNew)
      entry->second.isDecisive = findDecisive(callee);
    Constants constants;
    for (auto [isDecisive, argument] : llvm::zip(entry->second.isDecisive, arguments))
      constants.push_back(isDecisive && isOfInterest(caller, argument) ? argument : Value());
    return llvm::any_of(constants, [](Value each) { return bool(each); }) ? constants : Constants();
  }

  static int sizeWith(const Graph &graph, const Constants &constants, int limit) {
    DryRun run(graph);
    for (auto [parameter, constant] : llvm::zip(graph.outputs(Graph::entry), constants))
      if (constant)
        run.assume(parameter, {constant});
    run.sweep({graph.outputs(Graph::entry).last, graph.all().last}, limit);
    return run.size;
  }

  Symbol *copyFor(const Symbol &original, const Constants &constants, float heat) {
    const Graph &graph = *original.graph;
    Callee &callee = known[&original];
    if (auto found = callee.copies.find(constants); found != callee.copies.end())
      return found->second;
    bool hasFunction = llvm::any_of(constants, [&](Value each) { return graph.constant<llvm::Function>(each); });
    if (heat < (hasFunction ? minHeatForFunction : minHeatForNumbers) || callee.count == maxCopies)
      return nullptr;
    Symbol *&copy = callee.copies[constants];
    int size = sizeWith(graph, constants, maxCopySize), needed = int(float(size) / (1 - minFoldedShare));
    if (size > maxCopySize || (hasFunction ? !graph.hasLoops() : sizeWith(graph, {}, needed) <= needed) ||
        !permit(graph, "made a copy of {0} for its constant arguments"))
      return nullptr;
    ++callee.count;
    const llvm::Function &model = *original.function();
    copy = &addFunctionLike(program, model, ".specialized", model.getFunctionType(), model.getAttributes());
    forgetWhichMemory(*copy->function());
    workspace.inlining->heat.inherit(*copy->function(), model);
    Constants arguments = constants;
    for (auto [position, argument] : llvm::enumerate(arguments))
      argument = argument ? argument : Draft::parameter(position);
    Builder builder(graph, *copy->function(), workspace.analyses, Builder::Mode::Simplify);
    FunctionCloner(graph, builder).copy(arguments);
    copy->setGraph(builder.finish());
    program.updateReferences(*copy);
    // A copy is not copied again.
    Symbol *made = copy;
    known[made];
    return made;
  }

  Workspace &workspace;
  Program &program;
  llvm::DenseMap<const Symbol *, Callee> known;
};

} // namespace

void passes::specialize(Workspace &workspace) {
  Specializer specializer(workspace);
  // By index, since the copies are callers too.
  for (size_t i = 0; i < workspace.program.symbols.size(); ++i) // NOLINT(modernize-loop-convert)
    if (Symbol &caller = workspace.program.symbols[i];
        caller.isOptimizable() && !workspace.favoursSize(*caller.function()))
      specializer.run(caller);
}

} // namespace weir
