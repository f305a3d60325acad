// What the module's first constructors store in its variables becomes their initializers, where the
// constructors of other modules cannot tell.
// A constructor is run as a whole if that can be done, and else up to the first of its steps that cannot.
#include "weir/analysis/interpreter.h"
#include "weir/builder/rewriter.h"
#include "weir/transform/passes.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {
namespace {

using llvm::Constant;
using llvm::GlobalVariable;

/// Copies a constructor without the steps that have been run, or with none at all.
class RemainderWriter final : public Rewriter {
public:
  RemainderWriter(const Graph &source, Builder &builder, const Interpreter &interpreter,
                  const llvm::DenseMap<Value, Value> *done)
      : Rewriter(source, builder), interpreter(interpreter), done(done) {}

private:
  void sweep() override {
    llvm::DISubprogram *scope = source.function().getSubprogram();
    builder.location = scope ? llvm::DILocation::get(scope->getContext(), 0, 0, scope) : nullptr;
    for (Interpreter::Registration registration : interpreter.registrations) {
      registration.call.location = builder.location;
      builder.add(registration.call, registration.operands);
    }
    if (done)
      Rewriter::sweep();
    else
      builder.end({.op = Op::Return, .location = builder.location});
  }

  void visit(Value id) override {
    if (auto found = done->find(id); found != done->end())
      define(id, found->second);
    else
      Rewriter::visit(id);
  }

  const Interpreter &interpreter;
  const llvm::DenseMap<Value, Value> *done;
};

/// Runs the first steps of a constructor, and gives their values.
llvm::DenseMap<Value, Value> runFirstSteps(const Graph &graph, Interpreter &interpreter) {
  llvm::DenseMap<Value, Value> done;
  for (Value id : graph.code({graph.slots().last, graph.straightRun(Graph::entry).last})) {
    SmallVector<Value, 4> operands;
    for (Value operand : graph.operands(id))
      operands.push_back(operand.isNode() ? done.lookup(operand) : operand);
    std::optional<Value> result =
        llvm::is_contained(operands, Value()) ? std::nullopt : interpreter.run(graph, id, operands);
    if (result && !graph.is(id, Op::FrameJoin))
      done[id] = *result;
    else if (graph[id].effects & (effect::Reads | effect::Observable))
      break;
  }
  return done;
}

/// Returns whether nothing is left for the constructor to do.
bool evaluate(Workspace &workspace, Symbol &constructor) {
  Program &program = workspace.program;
  if (!constructor.isOptimizable() || !constructor.global->hasLocalLinkage() || constructor.uses != 1 ||
      !constructor.function()->getReturnType()->isVoidTy() ||
      !permitQuietly(*constructor.graph, "tried to run {0} at compile time"))
    return false;
  llvm::DenseSet<const Symbol *> reachableEarly = findReachableEarly(program);
  auto isKnown = [&](const GlobalVariable &variable) {
    return variable.hasUniqueInitializer() && !variable.isThreadLocal() && !variable.hasSection() &&
           !variable.hasComdat() &&
           (workspace.analyses.dynamicallyInitialized.contains(&variable) ||
            !reachableEarly.contains(program.symbolOf(&variable)));
  };
  Interpreter interpreter(program, isKnown);
  const Graph &graph = *constructor.graph;
  bool isWhole = interpreter.run(constructor);
  llvm::DenseMap<Value, Value> done = isWhole ? llvm::DenseMap<Value, Value>() : runFirstSteps(graph, interpreter);
  bool hasStored = false;
  for (auto &[variable, cells] : interpreter.variables)
    if (!cells.empty()) {
      remark({program.context, *variable}, "made what a constructor stores in {0} its initializer");
      variable->setInitializer(initializerWith(*variable, cells));
      program.updateReferences(*program.symbolOf(variable));
      hasStored = true;
    }
  if (!isWhole && !hasStored)
    return false;
  // The facts about the variables rest on their old initializers and on these stores.
  workspace.analyses.globals = {};
  Builder builder(graph, workspace.analyses);
  constructor.setGraph(RemainderWriter(graph, builder, interpreter, isWhole ? nullptr : &done).rewrite());
  program.updateReferences(constructor);
  passes::prune(workspace);
  passes::globals(workspace);
  return isWhole && interpreter.registrations.empty();
}

} // namespace

void passes::initializers(Workspace &workspace) {
  // Each constructor that is evaluated costs a new analysis of the variables.
  constexpr size_t maxConstructors = 4;
  Program &program = workspace.program;
  GlobalVariable *list = program.context.module.getNamedGlobal("llvm.global_ctors");
  auto *array = list && list->hasInitializer() ? dyn_cast<llvm::ConstantArray>(list->getInitializer()) : nullptr;
  if (!array)
    return;
  SmallVector<Constant *, 4> entries;
  for (const llvm::Use &entry : array->operands())
    entries.push_back(cast<Constant>(entry));
  for (size_t count = 0;
       !entries.empty() && !exceeds({program.context, *list}, count + 1, maxConstructors, "constructors"); ++count) {
    Constant **first = llvm::min_element(entries, [](Constant *a, Constant *b) {
      return a->getAggregateElement(0U)->getUniqueInteger().ult(b->getAggregateElement(0U)->getUniqueInteger());
    });
    // One that belongs to a variable runs only if the linker keeps that.
    auto *function = dyn_cast<llvm::Function>((*first)->getAggregateElement(1));
    if (!function || !(*first)->getAggregateElement(2)->isNullValue() ||
        !evaluate(workspace, *program.symbolOf(function)))
      break;
    entries.erase(first);
  }
  if (entries.size() == array->getNumOperands())
    return;
  list->replaceInitializer(
      llvm::ConstantArray::get(llvm::ArrayType::get(array->getType()->getElementType(), entries.size()), entries));
  program.updateReferences(*program.symbolOf(list));
}

} // namespace weir
