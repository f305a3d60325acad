// What the module's first constructors store in its variables becomes their initializers, where the
// constructors of other modules cannot tell.
// By then a constructor has been inlined into and folded, so only the constant stores at its start need reading.
#include "weir/graph/call.h"
#include "weir/graph/constants.h"
#include "weir/transform/passes.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace weir {
namespace {

using llvm::Constant;
using llvm::GlobalVariable;

/// A larger variable is left in the zero-filled segment, which takes no space in the file.
constexpr uint64_t maxVariableBytes = 1 << 16;

/// Scalars by their offsets.
using Scalars = std::map<uint64_t, Constant *>;

/// The type of the field or element that is no aggregate and starts at an offset; else null.
Type *scalarAt(const llvm::DataLayout &layout, Type *type, int64_t offset) {
  APInt rest(64, offset);
  while (type->isAggregateType()) {
    if (rest.uge(layout.getTypeAllocSize(type)) || !layout.getGEPIndexForOffset(type, rest))
      return nullptr;
  }
  return rest.isZero() ? type : nullptr;
}

Constant *overwrite(const llvm::DataLayout &layout, Constant *old, uint64_t start, const Scalars &scalars) {
  Type *type = old->getType();
  auto next = scalars.lower_bound(start);
  if (next == scalars.end() || next->first >= start + layout.getTypeAllocSize(type))
    return old;
  if (!type->isAggregateType())
    return next->second;
  auto *record = dyn_cast<llvm::StructType>(type);
  SmallVector<Constant *, 16> parts;
  for (unsigned i = 0; i < (record ? record->getNumElements() : type->getArrayNumElements()); ++i) {
    uint64_t offset = record ? layout.getStructLayout(record)->getElementOffset(i)
                             : i * layout.getTypeAllocSize(type->getArrayElementType());
    parts.push_back(overwrite(layout, old->getAggregateElement(i), start + offset, scalars));
  }
  return record ? llvm::ConstantStruct::get(record, parts)
                : llvm::ConstantArray::get(cast<llvm::ArrayType>(type), parts);
}

class Evaluator {
public:
  Evaluator(const Graph &graph, Workspace &workspace)
      : graph(graph), workspace(workspace), reachableEarly(findReachableEarly(workspace.program)) {
    for (Value id : graph.straightRun(Graph::entry)) {
      if (graph.is(id, Op::Store) ? takeStore(id) : graph.is(id, Op::Call) && takeCall(id))
        taken.push_back(id);
      else if ((graph[id].effects & (effect::Reads | effect::Observable)) && !onlyRegistersDestructor(id))
        break;
    }
  }

  llvm::MapVector<GlobalVariable *, Scalars> stored;
  SmallVector<Value, 16> taken;

private:
  GlobalVariable *variableAt(const Address &address) const {
    auto *variable = graph.constant<GlobalVariable>(address.base);
    return variable && address.isExact && variable->hasUniqueInitializer() && !variable->isThreadLocal() &&
                   !variable->isConstant() && !variable->hasSection() && !variable->hasComdat() &&
                   isUnseenSoFar(*variable) &&
                   graph.sizeOfObject(address.base).value_or(maxVariableBytes + 1) <= maxVariableBytes
               ? variable
               : nullptr;
  }

  bool isUnseenSoFar(const GlobalVariable &variable) const {
    return workspace.analyses.dynamicallyInitialized.contains(&variable) ||
           !reachableEarly.contains(workspace.program.symbolOf(&variable));
  }

  bool takeStore(Value store) {
    Value value = graph.operand(store, 0);
    Address address = graph.addressOf(graph.operand(store, 1));
    GlobalVariable *variable = variableAt(address);
    if (!variable || !graph.constant(value) || !isStaticData(*graph.constant(value), graph.context().module) ||
        scalarAt(graph.layout(), variable->getValueType(), address.offset) != graph.typeOf(value) ||
        !permit({graph, store}, "made {0} part of an initializer"))
      return false;
    stored[variable][address.offset] = graph.constant(value);
    return true;
  }

  /// Clearing what is still zero does nothing, and what is constant from now on need not say so.
  bool takeCall(Value id) const {
    CallView call(graph, id);
    if (!call.isFill() || call.isVolatileTransfer() || !graph.isZero(call.arguments()[1]))
      return call.intrinsic() == llvm::Intrinsic::invariant_start && graph[id].uses == 0;
    GlobalVariable *variable = variableAt(graph.addressOf(call.arguments()[0]));
    return variable != nullptr && variable->getInitializer()->isNullValue() && !stored.contains(variable);
  }

  bool onlyRegistersDestructor(Value id) const {
    const llvm::Function *callee = graph.is(id, Op::Call) ? CallView(graph, id).callee() : nullptr;
    return callee != nullptr && callee->isDeclaration() && callee->getName() == "__cxa_atexit";
  }

  const Graph &graph;
  Workspace &workspace;
  llvm::DenseSet<const Symbol *> reachableEarly;
};

/// Returns whether nothing is left for the constructor to do.
bool evaluate(Workspace &workspace, Symbol &constructor) {
  Program &program = workspace.program;
  if (!constructor.isOptimizable() || !constructor.global->hasLocalLinkage() || constructor.uses != 1)
    return false;
  Evaluator evaluator(*constructor.graph, workspace);
  for (auto &[variable, scalars] : evaluator.stored) {
    variable->setInitializer(overwrite(program.context.layout, variable->getInitializer(), 0, scalars));
    program.updateReferences(*program.symbolOf(variable));
  }
  if (!evaluator.taken.empty()) {
    Edit edit(*constructor.graph);
    for (Value id : evaluator.taken)
      edit.remove(id);
    constructor.setGraph(edit.finish());
    program.updateReferences(constructor);
    // Its stores were among the facts about the variables.
    passes::globals(workspace);
  }
  return constructor.graph->codeSize() == 2 &&
         constructor.graph->is(constructor.graph->all().last.previous(), Op::Return);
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
